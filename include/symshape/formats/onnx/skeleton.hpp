// A copy of a model without the data of its large tensors. The system maps a file in pieces of up to 2 MB, so reading
// the names between the weights in place would keep nearly all of the file resident.
#pragma once

#include <protozero/pbf_writer.hpp>

#include <string>
#include <string_view>

#include <symshape/formats/onnx/wire.hpp>
#include <symshape/ir/file.hpp>
#include <symshape/ir/graph.hpp>

namespace symshape::onnx::detail {

class SkeletonMaker {
 public:
  /// A smaller file is read in place. The pages of a larger one are given back in steps of this size.
  static constexpr std::size_t step = std::size_t{4} << 20U;

  static SharedBytes skeleton_of(const SharedBytes& file) {
    if (!file.is_mapped || file.view.size() <= step) return file;
    SkeletonMaker maker(file);
    maker.copy(file.view, Part::model, 0);
    release_pages(file);
    return share_bytes(std::move(maker.copy_));
  }

 private:
  enum class Part : std::uint8_t { model, function, graph, node, attribute, sparse_tensor, tensor, data, other };

  /// More than any tensor whose elements are tracked: a varint has up to 10 bytes.
  static constexpr std::size_t large = 10 * max_tracked_elements + 1;

  explicit SkeletonMaker(const SharedBytes& file) : file_(file), released_(file.view.data()) {}

  static Part part_in(Part outer, std::uint32_t field) {
    static constexpr struct {
      Part outer;
      std::uint32_t field;
      Part inner;
    } parts[] = {{Part::model, model_field::graph, Part::graph},
                 {Part::model, model_field::function, Part::function},
                 {Part::function, function_field::node, Part::node},
                 {Part::graph, graph_field::node, Part::node},
                 {Part::graph, graph_field::initializer, Part::tensor},
                 {Part::graph, graph_field::sparse_initializer, Part::sparse_tensor},
                 {Part::node, node_field::attribute, Part::attribute},
                 {Part::attribute, attribute_field::graph, Part::graph},
                 {Part::attribute, attribute_field::tensor, Part::tensor},
                 {Part::sparse_tensor, sparse_field::values, Part::tensor},
                 {Part::sparse_tensor, sparse_field::indices, Part::tensor}};
    for (const auto& part : parts) {
      if (part.outer == outer && part.field == field) return part.inner;
    }
    const bool describes =
        field == tensor_field::name || field == tensor_field::packed_dims || field == tensor_field::external_data;
    return outer == Part::tensor && !describes ? Part::data : Part::other;
  }

  void copy(std::string_view encoded, Part outer, std::size_t depth) {
    for_each_raw_field(encoded, [&](std::uint32_t field, std::string_view whole, std::string_view body) {
      // The reader refuses what is nested more deeply.
      const bool is_plain = body.size() < large || depth > 4 * max_block_depth;
      const Part part = is_plain ? Part::other : part_in(outer, field);
      if (part == Part::other) copy_ += whole;
      if (part != Part::other && part != Part::data) {
        protozero::pbf_writer message(copy_);
        const protozero::pbf_writer sets_the_length(message, number_of(field));
        copy(body, part, depth + 1);
      }
      if (whole.data() + whole.size() - released_ < static_cast<std::ptrdiff_t>(step)) return;
      release_pages(file_);
      released_ = whole.data() + whole.size();
    });
  }

  const SharedBytes& file_;
  const char* released_;
  std::string copy_;
};

}  // namespace symshape::onnx::detail
