#include <symshape/analysis.hpp>
#include <symshape/rules.hpp>

#include "api.hpp"

inline void use_layer_rules(ss::Context& x, const ss::Shape& s, const ss::Dim& d, const ss::Dims& l) {
  namespace r = ss::rules;
  are<ss::Shape>(r::layer_norm(x, s, {s}, 0), r::channel_norm(x, s, {s}, 0, d), r::gate(x, s), r::class_loss(x, s, s),
                 r::resize(x, s, l), r::global_pool(x, s), r::unpool(x, s, l, l, l), r::unfold(x, s, l, l, l, l),
                 r::affine_grid(x, s, l), r::maxout(x, s, d, 0), r::crop(x, s, l, l), r::dot(x, s, s),
                 r::multi_dot(x, {s}), r::tensordot(x, s, s, 0, 0), r::determinant(x, s), r::eigen(x, s)[1],
                 r::svd(x, s, true)[2], r::qr(x, s, true)[1], r::solve(x, s, s), r::rfft(x, s, 0), r::irfft(x, s, 0, d),
                 r::recurrent(x, s, d, d, d, true)[0], r::unique(x, {}, s, 0), r::masked_select(x, {}, s, s));
  using namespace ss::fault;
  are<ss::Fault>(norm_axis_out_of_range, gate_size_is_odd, loss_labels_do_not_fit, resize_sizes_do_not_fit,
                 resize_size_is_negative, affine_grid_does_not_fit, maxout_axis_out_of_range, maxout_size_not_multiple,
                 crop_does_not_fit, unique_axis_out_of_range, dot_shapes_differ, tensordot_axes_out_of_range);
}

inline void use_one_element(const ss::Tensor& t) { are<ss::Tensor>(t.with_element(ss::Dim(1))); }

// A word's constant has its text for a name, so the tests of the texts keep the others.
inline void use_words(const ss::Operation& op) {
  are<ss::Operation>(ss::Operation{ss::word::softmax});
  are<bool>(op.name == ss::word::add, op.name != ss::word::add);
}
