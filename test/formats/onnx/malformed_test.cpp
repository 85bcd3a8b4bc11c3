// Every operator is given nodes that make no sense. It must end with sound outputs, or with a clash.
#include <random>

#include "formats/onnx/one_op.hpp"
#include "support/catch.hpp"

#ifndef SYMSHAPE_MALFORMED_NODES
#define SYMSHAPE_MALFORMED_NODES 60
#endif

namespace symshape::test {
namespace {

class NodeMaker {
 public:
  OneOp make(std::string_view name) {
    OneOp node{{name, pick({1, 9, 11, 13, 18, 29})}, {}, {}, below(5)};
    const std::size_t usual_rank = below(6);
    for (std::size_t count = below(3) == 0 ? below(10) : below(5); count > 0; --count) {
      node.inputs.push_back(below(12) == 0 ? std::nullopt
                                           : std::optional(value(below(2) == 0 ? usual_rank : below(3))));
    }
    lists_.assign(std::size(list_names), {});
    for (const std::string_view attribute : number_names) {
      if (below(2) == 0) node.attributes.push_back({attribute, integer()});
    }
    for (std::size_t i = 0; i < lists_.size(); ++i) {
      for (std::size_t count = below(4); count > 0; --count) lists_[i].push_back(integer());
      if (below(3) == 0) node.attributes.push_back({list_names[i], Attribute::Integers(lists_[i])});
    }
    if (below(4) == 0) node.attributes.push_back({"auto_pad", std::string_view("SAME_UPPER")});
    if (below(4) == 0) node.attributes.push_back({"keep_aspect_ratio_policy", std::string_view("not_larger")});
    node.attributes.push_back({"direction", std::string_view("LEFT")});
    node.attributes.push_back({"equation", std::string_view("...i,...i")});
    return node;
  }

 private:
  // clang-format off
  static constexpr std::string_view number_names[] = {
      "axis", "to", "keepdims", "group", "blocksize", "num_outputs", "batch_dims", "num_heads", "kv_num_heads", "dim",
      "q_num_heads", "hidden_size", "new_axis", "channels_last", "bits", "radix", "group_size", "N", "K", "size",
      "start", "end", "ceil_mode", "allowzero", "fmod", "onesided", "inverse", "transBatchA", "n_targets"};
  static constexpr std::string_view list_names[] = {
      "axes", "perm", "pads", "strides", "dilations", "kernel_shape", "output_shape", "split", "shape", "starts",
      "ends", "qkv_hidden_sizes", "ngram_indexes", "pooled_shape"};
  // clang-format on

  std::size_t below(std::size_t limit) { return random_() % limit; }
  std::int64_t pick(std::initializer_list<std::int64_t> values) { return values.begin()[below(values.size())]; }
  std::int64_t integer() {
    return below(8) == 0 ? pick({INT64_MAX, INT64_MIN, INT32_MAX, -1000, 1 << 20})
                         : pick({0, 0, 1, 1, 1, 2, 3, -1, -2});
  }
  Dim size() {
    return below(4) == 0 ? Dim::symbol("N") : Dim(below(30) == 0 ? INT64_MAX : pick({0, 1, 1, 2, 2, 3, 4}));
  }

  Element element(DType dtype) {
    if (below(10) == 0) return {};
    const Dim number = below(6) == 0 ? Dim::symbol("N") * pick({1, -1}) : Dim(integer());
    if (dtype == DType::boolean) return lt(number, 1);
    return is_floating(dtype) ? Element::rational(number, pick({1, 2})) : Element(number);
  }

  Tensor value(std::size_t rank) {
    constexpr DType dtypes[] = {DType::int64, DType::int64, DType::int64, DType::float32, DType::boolean, DType::uint8};
    const DType dtype = dtypes[below(std::size(dtypes))];
    if (below(15) == 0) return below(2) == 0 ? Tensor() : Tensor(dtype);
    if (below(15) == 0) return Tensor::sequence(dtype, {value(rank), value(rank)});
    if (below(15) == 0) return Tensor::sequence(value(rank), size());
    Dims dims(rank);
    for (Dim& dim : dims) dim = size();
    const Tensor tensor(dtype, dims);
    if (below(5) == 0) return tensor.with_progression({element(dtype), dtype == DType::int64 ? integer() : 0});
    Elements elements(below(4) == 0 ? 0 : tensor.small_count().value_or(0));
    for (Element& entry : elements) entry = element(dtype);
    return tensor.with_elements(elements);
  }

  std::mt19937 random_{7};
  std::vector<std::vector<std::int64_t>> lists_;
};

bool has_sound_sizes(const Tensor& tensor) {
  const auto is_size = [](const Dim& dim) { return is_valid(dim) && (!is_constant(dim) || constant_value(dim) >= 0); };
  return std::all_of(tensor.shape().begin(), tensor.shape().end(), is_size);
}

}  // namespace

TEST_CASE("no malformed node gives an unsound size", "[onnx]") {
  NodeMaker maker;
  std::string faults;
  for (const auto& [name, function] : onnx::op_table().entries()) {
    for (int i = 0; i < SYMSHAPE_MALFORMED_NODES; ++i) {
      detail::Findings findings{Context(detail::full_solver)};
      for (const Tensor& output : maker.make(name).run(findings)) {
        if (!has_sound_sizes(output)) faults += name + " gave " + to_string(output) + "\n";
      }
    }
  }
  CHECK(faults == "");  // NOLINT(readability-container-size-empty): the text should show.
}

}  // namespace symshape::test
