// Ops that regroup a tensor's elements or reorder its axes.
#pragma once

#include <symshape/ops/core/definition.hpp>
#include <symshape/rules/axes.hpp>
#include <symshape/rules/linalg.hpp>
#include <symshape/rules/reshape.hpp>

namespace symshape::detail::ops {

/// Whether the expression is made of symbols by sums and products alone.
inline bool is_polynomial(const Dim& dim) {
  return node_of(dim) == nullptr ||
         (node_of(dim)->kind <= Kind::symbol &&
          std::all_of(node_of(dim)->operands.begin(), node_of(dim)->operands.end(), is_polynomial));
}

/// Two axes correspond where the sizes before them have one product. A part then has the same range of elements on
/// both sides if their sizes are equal, or if both are cut evenly.
SYMSHAPE_COLD inline void map_regrouping(AxisMapper& map) {
  const Shape& x = map.shape(0);
  const Shape& y = map.result();
  std::size_t first_free = 0;
  for (std::size_t i = 0; i < x.rank(); ++i) {
    if (map.is_equal(x[i], 1)) continue;
    const Dim before = product_of(x.dims(), 0, i);
    for (std::size_t j = first_free; j < y.rank(); ++j) {
      if (!map.is_equal(before, product_of(y.dims(), 0, j)) || map.is_equal(y[j], 1)) continue;
      map.tie(0, as_axis(i), j);
      const auto label = static_cast<Label>(j);
      if (!map.is_equal(x[i], y[j])) map.even_sizes.insert(map.even_sizes.end(), {{label, x[i]}, {label, y[j]}});
      first_free = j + 1;
      break;
    }
  }
  for (std::size_t i = 1; i < map.inputs.size(); ++i) map.inputs[i].is_read_for_shape = true;
  map.is_linear = map.regroups = true;
  map.count(Work::move);
}

/// One target may be -1, and is then inferred. Further operands only lend their sizes to the target.
struct Reshape {
  enum class Zero : std::uint8_t {
    is_size,
    copies,               // It takes the operand's size at that axis.
    copies_unless_empty,  // In an empty operand it is 0, and -1 is inferred from the sizes that are not.
  };

  Values target;
  Zero zero = Zero::is_size;
  bool may_compute_wildcard = true;  // Or else a target that is no constant is a size.
  bool infers_beside_zero = false;   // In an empty operand, -1 is then inferred from the sizes that are not 0.

  void infer(OpCall& call) const {
    const Tensor& x = call.input(0);
    const std::optional<std::size_t> rank = target.count();
    if (!rank) {
      if (!target.tensor().has_rank()) return;
      return target.lose(call, "the number of target sizes is not a constant within the limit of " +
                                   std::to_string(max_tracked_elements) + " tracked elements");
    }
    Dims sizes(*rank);
    for (std::size_t i = 0; i < *rank; ++i) {
      const Element element = target[i];
      sizes[i] = element.is_integer() ? element.integer() : unnamed_size();
      // The operand's sizes are simplified, and a padded size such as `H + -H % 7` cancels only in the same spelling.
      if (!is(sizes[i], Kind::add) || is_polynomial(sizes[i])) continue;
      if (Dim whole = call.context().simplify(sizes[i]); !is(whole, Kind::add)) sizes[i] = std::move(whole);
    }
    if (zero == Zero::copies_unless_empty && sizes.contains(0) && !assume_elements(call)) {
      if (call.findings().may_assume || element_count(call, 0) == 0) return infer_empty(call);
      for (Dim& size : sizes) size = is_valid(size) && bounds_of(size).low > 0 ? size : target.lost_size(call);
      return call.set_shape(0, std::move(sizes));
    }
    const bool has_wildcard = sizes.contains(-1);
    std::size_t open = 0;
    for (std::size_t i = 0; i < *rank; ++i) {
      if (is_valid(sizes[i]) && may_compute_wildcard) sizes[i] = size_for(call, sizes[i], i, has_wildcard);
      open += !is_valid(sizes[i]) || sizes[i] == -1 ? 1U : 0U;
    }
    // Whatever one unknown target is, the element count decides its size, unless another size is 0.
    const auto is_positive_or_open = [&call](const Dim& size) {
      return !is_valid(size) || size == -1 || call.context().holds(ge(size, 1));
    };
    std::size_t decided = *rank;
    for (Dim& size : sizes) {
      if (x.has_rank() ? is_valid(size) : is_valid(size) && size != -1) continue;
      const bool is_decided = x.has_rank() && open == 1 && std::all_of(sizes.begin(), sizes.end(), is_positive_or_open);
      if (is_decided) decided = static_cast<std::size_t>(&size - sizes.begin());
      size = is_decided ? -1 : x.has_rank() || !is_valid(size) ? target.lost_size(call) : call.context().fresh_size();
    }
    if (!call.findings().may_assume && zero != Zero::copies && x.has_rank() && sizes.contains(-1) &&
        !std::all_of(sizes.begin(), sizes.end(), is_positive_or_open)) {
      sizes[sizes.index_of(-1)] = inferred_beside_zeros(call, sizes);
      return call.set_output(0, x.reshaped(std::move(sizes)));
    }
    if (infers_beside_zero && x.has_rank() && std::count(sizes.begin(), sizes.end(), -1) == 1 &&
        !assume_no_zero(call, sizes)) {
      const Dim have = product_without_zeros(x.shape().dims());
      const Dim want = product_without_zeros(sizes);
      call.need(divisible(have, want), fault::reshape_count_not_multiple);
      sizes[sizes.index_of(-1)] = have / want;
      return call.set_output(0, x.reshaped(std::move(sizes)));
    }
    call.set_output(0, x.reshaped(x.has_rank() ? reshape_to(call.context(), x.shape(), std::move(sizes)) : sizes));
    if (decided < *rank && target[decided].is_integer()) need_target(call, decided);
  }
  void map_axes(AxisMapper& map) const { map_regrouping(map); }
  [[nodiscard]] Operation describe(const OpCall& /*call*/) const { return {word::reshape}; }

 private:
  /// A target that may be -1, and is not, must ask for the size that the element count has decided.
  SYMSHAPE_COLD void need_target(OpCall& call, std::size_t axis) const {
    const Dim wanted = target[axis].integer();
    const Dim size = result_of(call).shape()[axis];
    const bool has_source = zero != Zero::is_size && axis < call.shape(0).rank();
    Claim is_size = eq(wanted, size);
    if (has_source || zero == Zero::copies) is_size = ge(wanted, 1) && is_size;
    Claim fits = eq(wanted, -1) || is_size;
    if (has_source) fits = std::move(fits) || (eq(wanted, 0) && eq(call.shape(0)[axis], size));
    call.need(fits, fault::reshape_element_counts_differ, as_axis(axis));
  }

  /// One target as a size, or -1. It is invalid where it may be either.
  [[nodiscard]] Dim size_for(OpCall& call, const Dim& wanted, std::size_t axis, bool has_wildcard) const {
    Context& context = call.context();
    const Tensor& x = call.input(0);
    const bool copies = zero != Zero::is_size;
    const auto assume_positive = [&] { return call.try_assume(ge(wanted, 1), assumption::reshape_target_is_not_zero); };
    if (is_constant(wanted) && (wanted != 0 || !copies)) return wanted;
    if (bounds_of(wanted).low < 0 && !context.holds(ge(wanted, 0))) {
      if (context.holds(eq(wanted, -1))) return -1;
      call.need(ge(wanted, -1), fault::reshape_target_is_negative, as_axis(axis));
      if (has_wildcard) {
        call.need(ge(wanted, 0), fault::reshape_target_is_negative, as_axis(axis));
      } else if (!copies || is(wanted, Kind::symbol) || !assume_positive()) {
        return unnamed_size();
      }
    }
    if (!copies) return wanted;
    if (!x.has_rank()) return assume_positive() ? wanted : unnamed_size();
    if (axis < x.rank()) return is_constant(wanted) ? x.shape()[axis] : size_or_copy(call, wanted, x.shape()[axis]);
    call.need(ge(wanted, 1), fault::reshape_copies_missing_axis, as_axis(axis));
    return wanted;
  }

  /// The size that a computed target asks for, where 0 stands for `copied`. The target is not negative.
  [[nodiscard]] Dim size_or_copy(OpCall& call, const Dim& wanted, const Dim& copied) const {
    Context& context = call.context();
    if (wanted == copied || bounds_of(wanted).low > 0) return wanted;
    const Claim is_size = ge(wanted, 1);
    const Claim is_harmless = is_size || eq(copied, 0);
    if (context.holds(is_size) || (!is_constant(copied) && context.holds(is_harmless))) return wanted;
    // A quotient or a remainder is often 0 in earnest, and then the size that it copies is too.
    const bool may_be_empty = !is_polynomial(wanted) && !is_constant(copied);
    if (call.try_assume(may_be_empty ? is_harmless : is_size, assumption::reshape_target_is_not_zero)) return wanted;
    if (call.findings().may_assume) return tracked::choose(context, eq(wanted, 0), copied, wanted);
    return zero == Zero::copies ? brief(call, tracked::choose(context, eq(wanted, 0), copied, wanted))
                                : target.lost_size(call);
  }

  /// Without assumptions, a size would grow with each reshape that it passes.
  [[nodiscard]] Dim brief(OpCall& call, const Dim& size) const {
    constexpr std::uint32_t longest = 32;
    return is_valid(size) && (is_constant(size) || node_of(size)->tree_size <= longest) ? size : target.lost_size(call);
  }

  /// No specification allows -1 beside a size of 0, but runtimes infer it from the sizes that are not 0.
  [[nodiscard]] SYMSHAPE_COLD Dim inferred_beside_zeros(OpCall& call, const Dims& sizes) const {
    Context& context = call.context();
    Dim have;
    Dim want;
    unshared_counts(call.shape(0), sizes, sizes.index_of(-1), have, want);
    if (is_valid(have) && is_valid(want) && context.holds(ge(have, 1) && ge(want, 1))) return have / want;
    call.findings().has_declined = true;
    return target.lost_size(call);
  }

  static bool assume_elements(OpCall& call) {
    Claim has_elements;
    for (const Dim& size : call.input(0).shape()) {
      if (bounds_of(size).low < 1) has_elements = std::move(has_elements) && ge(size, 1);
    }
    return call.try_assume(has_elements, assumption::reshape_target_is_not_zero);
  }

  /// Of the sizes beside a -1. False where one is 0.
  static bool assume_no_zero(OpCall& call, const Dims& sizes) {
    bool has_none = true;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      if (sizes[i] == -1 || call.context().holds(ge(sizes[i], 1))) continue;
      call.need(ge(sizes[i], 0), fault::reshape_target_is_negative, as_axis(i));
      if (!call.shape(0).dims().contains(sizes[i]))
        need_unless_empty(call, ge(sizes[i], 1), call.shape(0).dims(), fault::reshape_infers_beside_zero, as_axis(i));
      has_none = has_none && call.assume(ge(sizes[i], 1), wildcard_has_no_zero_beside_it);
    }
    return has_none;
  }

  static Dim product_without_zeros(const Dims& sizes) {
    Dim product = 1;
    for (const Dim& size : sizes) product = product * max(size, 1);
    return product;
  }

  SYMSHAPE_COLD void infer_empty(OpCall& call) const {
    Dims sizes = target.integers(call);
    const std::size_t at = sizes.index_of(-1);
    if (at < sizes.size()) sizes[at] = product_without_zeros(call.shape(0).dims()) / product_without_zeros(sizes);
    call.set_shape(0, std::move(sizes));
  }
};

/// Merges the axes from `first` to `last`, both included.
struct Flatten {
  i64 first;
  i64 last;

  void infer(OpCall& call) const {
    call.set_output(0, call.input(0).reshaped(rules::flatten(call.context(), call.shape(0), first, last)));
  }
  void map_axes(AxisMapper& map) const { map_regrouping(map); }
  [[nodiscard]] Operation describe(const OpCall& /*call*/) const { return {word::flatten, {}, {first, last}}; }
};

/// A matrix whose rows are the axes before the cut.
struct FlattenToMatrix {
  i64 cut = 1;

  void infer(OpCall& call) const {
    if (!call.has_ranks()) return call.set_shape(0, {call.context().fresh_size(), call.context().fresh_size()});
    const Dims& dims = call.shape(0).dims();
    const std::size_t at = cut == as_axis(dims.size()) ? dims.size() : axis_index(call, cut, dims.size());
    call.set_output(0, call.input(0).reshaped(Dims{product_of(dims, 0, at), product_of(dims, at, dims.size())}));
  }
  void map_axes(AxisMapper& map) const { map_regrouping(map); }
  [[nodiscard]] Operation describe(const OpCall& /*call*/) const { return {word::flatten_2d, {}, {cut}}; }
};

/// Where the axes that an op adds or removes are not known, their number still gives the rank.
SYMSHAPE_COLD inline void lose_axes(OpCall& call, const Values& axes, i64 change) {
  const i64 rank = as_axis(call.shape(0).rank()) + change * as_axis(axes.count().value_or(0));
  if (!axes.count() || rank < 0) return axes.lose(call, "the axes are not known");
  call.set_shape(0, axes.lost_shape(call, static_cast<std::size_t>(rank)));
}

/// Removes the axes or, if none is named, every size of 1.
struct Squeeze {
  Values axes;
  /// A named axis whose size is not 1 stays. Where that is open, so is the rank.
  bool keeps_larger = false;

  void infer(OpCall& call) const {
    const Tensor& x = call.input(0);
    if (!x.has_rank()) return;
    const std::optional<Axes> named = axes.constants();
    if (!named) return keeps_larger ? axes.lose(call, "the axes are not known") : lose_axes(call, axes, -1);
    if (!named->empty() && !keeps_larger) {
      return call.set_output(0, x.reshaped(rules::squeeze(call.context(), x.shape(), *named)));
    }
    for (const i64 axis : *named) axis_index(call, axis, std::max<std::size_t>(x.rank(), 1));
    Dims kept;
    std::vector<std::size_t> open;  // Among those.
    for (i64 axis = 0, rank = as_axis(x.rank()); axis < rank; ++axis) {
      const bool is_named = named->empty() || named->contains(axis) || named->contains(axis - rank);
      const Verdict is_one = is_named ? call.context().verdict(eq(call.size(0, axis), 1)) : refuted;
      if (is_one == unknown) open.push_back(kept.size());
      if (is_one != proved) kept.push_back(call.size(0, axis));
    }
    if (open.empty()) return call.set_output(0, x.reshaped(std::move(kept)));
    call.lose(std::string(named->empty() ? "no axes are named, so " : "") + "the rank depends on whether " +
              to_string(kept[open[0]]) + " is 1");
    if (open.size() <= max_rank_conditions) call.set_output(0, each_way(x, kept, open));
  }
  void map_axes(AxisMapper& map) const { map_regrouping(map); }
  [[nodiscard]] Operation describe(const OpCall& call) const {
    const std::optional<Axes> named = axes.constants();
    if (!named || named->empty()) return {word::reshape};
    const Shape& x = call.input(0).shape();
    if (!keeps_larger) return {word::squeeze, {}, *named};
    Axes removed;
    for (i64 axis = 0, rank = as_axis(x.rank()); axis < rank; ++axis) {
      if (!named->contains(axis) && !named->contains(axis - rank)) continue;
      if (!is_constant(call.size(0, axis))) return {word::reshape};
      if (call.size(0, axis) == 1) removed.push_back(named->contains(axis) ? axis : axis - rank);
    }
    return removed.empty() ? Operation{word::reshape} : Operation{word::squeeze, {}, removed};
  }

 private:
  /// With and without each of the open axes, for a later op to decide.
  static Tensor each_way(const Tensor& x, const Shape& sizes, std::span<const std::size_t> open) {
    Tensor result(x.dtype(), sizes);
    if (!open.empty()) {
      const std::size_t axis = open.back();
      const std::span<const std::size_t> rest = open.first(open.size() - 1);
      result = Tensor::one_of(
          {eq(sizes[axis], 1), each_way(x, spliced(sizes, axis, axis + 1, {}), rest), each_way(x, sizes, rest)});
    }
    result.set_is_data(x.is_data());
    return result;
  }
};

/// Adds sizes of 1 at the axes, which count in the result, or each in the result of those before it.
struct Unsqueeze {
  Values axes;
  bool is_in_turn = false;

  void infer(OpCall& call) const {
    const Tensor& x = call.input(0);
    if (!x.has_rank()) return;
    const std::optional<Axes> named = axes.constants();
    if (!named) return lose_axes(call, axes, 1);
    if (!is_in_turn) return call.set_output(0, x.reshaped(rules::unsqueeze(call.context(), x.shape(), *named)));
    Shape shape = x.shape();
    for (const i64 axis : *named) shape = rules::unsqueeze(call.context(), shape, {axis});
    call.set_output(0, x.reshaped(std::move(shape)));
  }
  void map_axes(AxisMapper& map) const { map_regrouping(map); }
  [[nodiscard]] Operation describe(const OpCall& call) const {
    std::optional<Axes> named = axes.constants();
    const bool counts_anew = named && is_in_turn && named->size() != 1;
    if (!named || named->empty() || (counts_anew && !call.input(0).has_rank())) return {word::reshape};
    for (std::size_t i = 0; counts_anew && i < named->size(); ++i) {
      const i64 axis = (*named)[i] = as_axis(checked_axis((*named)[i], call.shape(0).rank() + i + 1));
      for (std::size_t earlier = 0; earlier < i; ++earlier) (*named)[earlier] += (*named)[earlier] >= axis ? 1 : 0;
    }
    return {word::unsqueeze, {}, *named};
  }
};

/// No order reverses the axes.
struct Transpose {
  Axes order;

  void infer(OpCall& call) const {
    const Tensor& x = call.input(0);
    if (!x.has_rank() && order.empty()) return;
    if (!x.has_rank()) return call.set_shape(0, shape_of_rank(call, 0, order.size()));
    Tensor result(x.dtype(), rules::transpose(call.context(), x.shape(), order));
    call.check();
    call.set_output(0, tracked::transposed(x, order, result));
  }
  void map_axes(AxisMapper& map) const {
    for (std::size_t i = 0; i < map.rank(); ++i) map.tie(0, i < order.size() ? order[i] : -1 - as_axis(i), i);
    map.is_linear = true;
    map.count(Work::move);
  }
  [[nodiscard]] Operation describe(const OpCall& /*call*/) const { return {word::transpose, {}, order}; }
};

/// Reads the bytes along the last axis as the result's type.
struct Reinterpret {
  void infer(OpCall& call) const {
    const int from = bits_of(call.dtype(0));
    const int to = bits_of(result_type(call));
    if (from == 0 || to == 0) return;
    if (from == to) return copy_shape(call);
    const Dim bits = call.size(0, -1) * from;
    call.need(divisible(bits, to), operand_does_not_fit);
    call.set_shape(0, with_tail(call.shape(0), 1, {bits / to}));
  }
  static Count work(const OpCall& /*call*/) { return {Work::move}; }
};

/// Between complex numbers and pairs along a last axis.
struct ComplexView {
  bool to_complex;

  void infer(OpCall& call) const {
    call.set_shape(0, (to_complex ? rules::as_complex : rules::as_real)(call.context(), call.shape(0)));
  }
  void map_axes(AxisMapper& map) const {
    map.batch(to_complex ? map.rank() : map.shape(0).rank());
    map.count(Work::move);
  }
};

}  // namespace symshape::detail::ops
