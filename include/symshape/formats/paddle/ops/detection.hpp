// Ops on boxes, regions and encoded images.
#pragma once

#include <algorithm>
#include <cmath>

#include <symshape/formats/paddle/ops/common.hpp>

namespace symshape::paddle::detail {

inline void roi_pool_op(OpCall& call) {
  const Shape pooled = rules::roi_pool(call.context(), call.shape(0), call.shape(1),
                                       call.int_attribute("pooled_height"), call.int_attribute("pooled_width"));
  call.check();
  set_all_shapes(call,
                 call.has("output_channels") ? with_size(pooled, 1, call.int_attribute("output_channels")) : pooled);
}

/// Each least size gets a box for each distinct aspect ratio, of which 1 is always one, and each greatest size one box.
inline void prior_box_op(OpCall& call) {
  std::vector<double> ratios{1};
  for (const double ratio : call.reals_attribute("aspect_ratios")) {
    if (ratios.size() > max_tracked_elements) return call.lose("there are too many aspect ratios");
    if (std::any_of(ratios.begin(), ratios.end(), [ratio](double seen) { return std::fabs(ratio - seen) < 1e-6; }))
      continue;
    ratios.push_back(ratio);
    if (flag(call, "flip")) ratios.push_back(1 / ratio);
  }
  const std::size_t boxes =
      ratios.size() * call.reals_attribute("min_sizes").size() + call.reals_attribute("max_sizes").size();
  set_all_shapes(call, Dims{call.size(0, 2), call.size(0, 3), boxes, 4});
}

inline void box_coder_op(OpCall& call) {
  if (call.text_attribute("code_type") != "encode_center_size") return like_op<2>(call);
  call.set_shape(0, Dims{call.size(2, 0), call.size(0, 0), 4});
}

inline void yolo_box_op(OpCall& call) {
  const Shape& x = call.shape(0, 4, 4);
  const Dim boxes = x[2] * x[3] * (call.ints_attribute("anchors").size() / 2);
  set_shapes(call, {Dims{x[0], boxes, 4}, Dims{x[0], boxes, call.int_attribute("class_num")}});
}

inline void yolo_loss_op(OpCall& call) {
  const Shape& x = call.shape(0, 4, 4);
  set_shapes(call,
             {Dims{x[0]}, with_size(x, 1, call.ints_attribute("anchor_mask").size()), Dims{x[0], call.size(1, 1)}});
}

/// The rows are taken as one sequence.
inline void bipartite_match_op(OpCall& call) { set_all_shapes(call, Dims{1, call.size(0, 1)}); }

inline void nms_op(OpCall& call) {
  call.set_shape(0, {call.context().fresh_size(min(call.size(0, 0), 1), call.size(0, 0))});
}

/// Rows of a label, a score and a box; their positions; and the count for each image.
inline void multiclass_nms_op(OpCall& call) {
  Dim most = element_count(call, 1);
  const bool is_batched = call.shape(1).rank() == 3;
  if (is_batched && call.int_attribute("keep_top_k") >= 0)
    most = min(most, call.size(1, 0) * call.int_attribute("keep_top_k"));
  const Dim kept = call.context().fresh_size(0, most);
  const Dim images = is_batched ? call.size(1, 0) : call.has_input(2) ? call.size(2, 0) : call.context().fresh_size();
  set_shapes(call, {Dims{kept, call.size(0, -1) + 2}, Dims{kept, 1}, Dims{images}});
}

inline void generate_proposals_op(OpCall& call) {
  const Dim kept = call.context().fresh_size(0, element_count(call, 0));
  set_shapes(call, {Dims{kept, 4}, Dims{kept, 1}, Dims{call.size(0, 0)}});
}

/// The regions of each level, their counts for each image, and the order that restores them.
inline void distribute_fpn_proposals_op(OpCall& call) {
  const Dim levels = Dim(call.int_attribute("max_level")) - call.int_attribute("min_level") + 1;
  call.need(ge(levels, 1) && le(levels, max_tracked_elements), list_has_wrong_length);
  const Dim& regions = call.size(0, 0);
  std::vector<Tensor> boxes;
  for (i64 level = 0; level < levels.scale; ++level) {
    boxes.emplace_back(result_type(call), Dims{call.context().fresh_size(0, regions), 4});
  }
  const Dim images = call.has_input(1) ? call.size(1, 0) : call.context().fresh_size();
  set_members(call, 1, std::vector<Tensor>(boxes.size(), {result_type(call, 1), Dims{images}}));
  set_members(call, 0, std::move(boxes));
  call.set_shape(2, Dims{regions, 1});
}

inline void read_file_op(OpCall& call) { call.set_shape(0, {call.context().fresh_size()}); }

inline void decode_jpeg_op(OpCall& call) {
  const std::string_view mode = call.text_attribute("mode");
  Context& context = call.context();
  const Dim channels = mode == "gray" ? Dim(1) : mode == "rgb" ? Dim(3) : context.fresh_size();
  call.set_shape(0, Dims{channels, context.fresh_size(), context.fresh_size()});
}

inline constexpr OpFamily detection_ops[] = {
    {"psroi_pool roi_align roi_pool", roi_pool_op},
    {"prior_box", prior_box_op},
    {"box_coder", box_coder_op},
    {"box_clip yolo_box_head", like_op<0>},
    {"yolo_box", yolo_box_op},
    {"yolo_loss", yolo_loss_op},
    {"bipartite_match", bipartite_match_op},
    {"nms", nms_op},
    {"matrix_nms multiclass_nms3", multiclass_nms_op},
    {"generate_proposals", generate_proposals_op},
    {"distribute_fpn_proposals", distribute_fpn_proposals_op},
    {"read_file", read_file_op},
    {"decode_jpeg", decode_jpeg_op},
};

}  // namespace symshape::paddle::detail
