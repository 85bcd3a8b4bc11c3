// "a if the claim holds, else b" as one expression, and walking two tensors in step.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <symshape/expr/substitute.hpp>
#include <symshape/tensor/integer.hpp>
#include <symshape/tensor/tensor.hpp>

namespace symshape::detail {

/// The same value wherever the size is defined, and some value everywhere else. An expression from a branch needs
/// this before it is used where the branch is not taken.
inline Dim defined_everywhere(Context& context, const Dim& dim) {
  if (node_of(dim) == nullptr || node_of(dim)->operands.empty()) return dim;
  Dims parts = node_of(dim)->operands;
  for (Dim& part : parts) part = defined_everywhere(context, part);
  const Kind operation = node_of(dim)->kind;
  if ((operation == Kind::floor_div || operation == Kind::mod) && !context.holds(ne(parts[1], 0))) {
    const Dim& divisor = parts[1];
    parts[1] = context.holds(ge(divisor, 0)) ? max(divisor, 1) : divisor + 1 - min(max(divisor, -divisor), 1);
  }
  if (operation != Kind::broadcast) return scaled(rebuild(operation, parts), scale_of(dim));
  Dim size = parts[0];
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const Dim& other = parts[i];
    size = context.holds(broadcastable(size, other)) ? broadcast(size, other)
                                                     : max(size, other) * min(min(size, other), 1);
  }
  return scaled(size, scale_of(dim));
}

/// `a` where the claim holds, and `b` elsewhere. Neither need be defined where it is not chosen.
inline Dim size_if(Context& context, const Claim& claim, const Dim& a, const Dim& b) {
  const Verdict known = context.verdict(claim);
  if (known != unknown) return known == proved ? a : b;
  const auto total = [&context](const Dim& dim) { return defined_everywhere(context, dim); };
  return tracked::choose(context, map_operands(claim, total), total(a), total(b));
}

inline bool is_empty_sequence(const Tensor& tensor) { return tensor.is_sequence() && tensor.length() == 0; }

/// A tensor with the structure that both have. The policy joins the parts: `size(a, b)`, `element(a, b)`, and
/// `item_size(a, b)` for what all the items of a sequence have in common.
template <class Policy>
Tensor zip_tensors(const Tensor& a, const Tensor& b, Policy& policy, bool is_item = false) {
  // Nothing contradicts what is said of the contents of an empty optional or an empty sequence.
  const Tensor& x = a.presence() == Presence::absent ? b : a;
  const Tensor& y = b.presence() == Presence::absent ? a : b;
  const DType dtype = x.dtype() != DType::unknown ? x.dtype() : y.dtype();
  Tensor result = x.is_map() && y.is_map() ? x : Tensor(dtype);
  if (x.has_items() && y.has_items() && x.length() == y.length() && !is_empty_sequence(x)) {
    std::vector<Tensor> items;
    for (std::size_t i = 0; i < x.items().size(); ++i) items.push_back(zip_tensors(x.items()[i], y.items()[i], policy));
    result = Tensor::sequence(dtype, std::move(items));
  } else if (x.is_sequence() && y.is_sequence()) {
    const Tensor item =
        zip_tensors((is_empty_sequence(x) ? y : x).item(), (is_empty_sequence(y) ? x : y).item(), policy, true);
    result = Tensor::sequence(item, is_item ? unnamed_size() : policy.size(x.length(), y.length()));
  } else if (x.has_rank() && y.has_rank() && x.rank() == y.rank()) {
    Dims dims(x.rank());
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
      dims[axis] =
          is_item ? policy.item_size(x.shape()[axis], y.shape()[axis]) : policy.size(x.shape()[axis], y.shape()[axis]);
    }
    result = Tensor(dtype, std::move(dims));
    if (x.has_elements() && y.has_elements() && x.shape() == y.shape()) {
      Elements elements(x.elements().size());
      for (std::size_t i = 0; i < elements.size(); ++i) elements[i] = policy.element(x.elements()[i], y.elements()[i]);
      result = result.with_elements(std::move(elements));
    }
  }
  result.set_is_data(a.is_data() || b.is_data());
  if (a.presence() == b.presence()) return result.with_presence(a.presence());
  return result.with_presence(Presence::either);
}

/// Whether the two say the same.
inline bool is_identical(const Tensor& a, const Tensor& b) {
  if (a.dtype() != b.dtype() || a.presence() != b.presence() || a.is_data() != b.is_data()) return false;
  if (a.is_sequence() && b.is_sequence()) {
    return a.length() == b.length() && is_identical(a.item(), b.item()) &&
           std::equal(a.items().begin(), a.items().end(), b.items().begin(), b.items().end(), is_identical);
  }
  return a.is_sequence() == b.is_sequence() && a.has_rank() == b.has_rank() && a.shape() == b.shape() &&
         std::equal(a.elements().begin(), a.elements().end(), b.elements().begin(), b.elements().end());
}

/// The one element of a boolean tensor.
inline Element condition_of(const Tensor& tensor) {
  if (tensor.elements().size() != 1 || !tensor.elements()[0].is_known()) return {};
  return tensor.elements()[0].claim();
}

inline Verdict verdict_of(Context& context, const Element& condition) {
  return condition.is_known() ? context.verdict(condition.claim()) : unknown;
}

}  // namespace symshape::detail
