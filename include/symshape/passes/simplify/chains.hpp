// Nodes that move or convert elements, where fewer of them, or one without computed parameters, do the same.
#pragma once

#include <symshape/passes/simplify/no_ops.hpp>

namespace symshape::detail::simplification {

/// Whether the node gives its first operand's elements, in their order.
inline bool regroups(Editor& editor, const NodeForm& form) {
  if (form.does == Does::reshape || form.does == Does::regroup) return true;
  const Tensor x = editor.tensor(form.operand());
  const auto is_one = [&](i64 axis) { return editor.simplest(x.shape()[static_cast<std::size_t>(axis)]) == 1; };
  if (form.does == Does::gather) return is_one(form.axes[0]) && editor.tensor(form.operand(1)).small_count() == 1U;
  if (form.does == Does::expand) return is_raised(editor, x, editor.result(form));
  if (form.does != Does::transpose) return false;
  i64 last = -1;
  for (const i64 axis : form.axes) {
    if (!is_one(axis) && std::exchange(last, axis) > axis) return false;
  }
  return true;
}

/// The axes of size 1 without which the longer shape is the shorter.
SYMSHAPE_COLD inline std::optional<Axes> extra_axes(Editor& editor, const Dims& longer, const Dims& shorter) {
  Axes axes;
  for (std::size_t i = 0; i < longer.size(); ++i) {
    if (i - axes.size() < shorter.size() && editor.same(longer[i], shorter[i - axes.size()])) continue;
    if (longer[i] != 1) return {};
    axes.push_back(as_axis(i));
  }
  return longer.size() - axes.size() == shorter.size() ? std::optional(axes) : std::nullopt;
}

/// Whether -1 may stand at that axis.
SYMSHAPE_COLD inline bool can_infer(Editor& editor, const Dims& sizes, std::size_t axis) {
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (i != axis && !editor.holds(ge(sizes[i], 1))) return false;
  }
  return true;
}

/// A target of constants that gives `y` from `x` at every size, empty ones included.
SYMSHAPE_COLD inline std::optional<Dims> constant_target(Editor& editor, const Dims& x, const Dims& y,
                                                         NodeForm::Zero zero) {
  Dims target = y;
  for (std::size_t i = 0; i < y.size(); ++i) {
    if (is_constant(y[i]) && (y[i] != 0 || zero == NodeForm::Zero::is_size)) continue;
    const bool is_copied = zero != NodeForm::Zero::is_size && i < x.size() && editor.same(x[i], y[i]) &&
                           (zero == NodeForm::Zero::copies || can_infer(editor, x, SIZE_MAX));
    if (!is_copied && (target.contains(-1) || !can_infer(editor, y, i))) return {};
    target[i] = is_copied ? 0 : -1;
  }
  return target;
}

/// One node that gives the value this shape, and reads no size to do so.
SYMSHAPE_COLD inline std::optional<NodeForm> regrouping(Editor& editor, ValueIndex value, const Tensor& result) {
  if (!editor.tensor(value).has_rank() || !result.has_rank()) return {};
  const Dims x = editor.simplest(editor.tensor(value).shape().dims());
  const Dims y = editor.simplest(result.shape().dims());
  const bool grows = y.size() > x.size();
  if (const auto axes = extra_axes(editor, grows ? y : x, grows ? x : y); axes && !axes->empty()) {
    NodeForm form{grows ? Does::unsqueeze : Does::squeeze, {value}, *axes};
    if (editor.can_write(form)) return form;
  }
  for (const NodeForm::Zero zero :
       {NodeForm::Zero::copies, NodeForm::Zero::copies_unless_empty, NodeForm::Zero::is_size}) {
    NodeForm form{
        .does = Does::reshape, .operands = {value}, .list = {constant_target(editor, x, y, zero)}, .zero = zero};
    if (form.list.numbers && editor.can_write(form)) return form;
  }
  for (std::size_t cut = 1; y.size() == 2 && cut < x.size(); ++cut) {
    NodeForm form{Does::flatten, {value}, {as_axis(cut)}};
    if (editor.same(product_of(x, 0, cut), y[0]) && editor.same(product_of(x, cut, x.size()), y[1]) &&
        editor.can_write(form))
      return form;
  }
  return {};
}

inline bool is_computed(const Editor& editor, const Listing& list) {
  const NodeIndex node = list.value != ValueIndex::none ? editor.graph.producer(list.value) : NodeIndex::none;
  return node != NodeIndex::none && !editor.graph.inputs(node).empty();
}

/// Whether a reshape's target means the same for any operand with as many elements.
SYMSHAPE_COLD inline bool ignores_operand(Editor& editor, const NodeForm& form) {
  if (form.does != Does::reshape || !form.list.numbers) return false;
  const Dims& target = *form.list.numbers;
  const i64 least = form.zero == NodeForm::Zero::is_size && !target.contains(-1) ? 0 : 1;
  return std::all_of(target.begin(), target.end(),
                     [&](const Dim& size) { return size == -1 || editor.holds(ge(size, least)); });
}

SYMSHAPE_COLD inline bool merge_reshapes(Editor& editor, const NodeForm& form) {
  constexpr std::size_t farthest = 4;
  if (!regroups(editor, form)) return false;
  std::vector<ValueIndex> earlier;
  for (NodeForm inner = editor.source(form.operand()); earlier.size() < farthest && regroups(editor, inner);
       inner = editor.source(inner.operand()))
    earlier.push_back(inner.operand());
  for (; !earlier.empty(); earlier.pop_back()) {
    if (editor.same_shape(editor.tensor(earlier.back()), editor.result(form)))
      return editor.forward(form, earlier.back());
    const std::optional<NodeForm> direct = regrouping(editor, earlier.back(), editor.result(form));
    if (direct) return editor.replace(form.node, *direct);
    if (ignores_operand(editor, form)) return editor.set_input(form.node, 0, earlier.back()), true;
  }
  return false;
}

SYMSHAPE_COLD inline bool fix_reshape_target(Editor& editor, const NodeForm& form) {
  if (!is_computed(editor, form.list) || !regroups(editor, form)) return false;
  const std::optional<NodeForm> direct = regrouping(editor, form.operand(), editor.result(form));
  return direct && editor.replace(form.node, *direct);
}

/// The list with constants in the place of as many sizes as the node can do without.
SYMSHAPE_COLD inline Dims plainer_list(Editor& editor, const NodeForm& form, const Listing& list) {
  Dims numbers = editor.simplest(*list.numbers);
  const Tensor x = editor.tensor(form.operand());
  const Tensor y = editor.result(form);
  for (std::size_t i = 0; x.has_rank() && y.has_rank() && i < numbers.size(); ++i) {
    Dim& number = numbers[i];
    if (is_constant(number)) continue;
    if (form.does == Does::reshape && form.zero == NodeForm::Zero::copies) {
      if (i < x.rank() && editor.same(x.shape()[i], y.shape()[i])) number = 0;
    } else if (form.does == Does::expand && form.flag) {
      const std::size_t back = numbers.size() - i;
      if (back <= x.rank() && editor.same(x.shape()[x.rank() - back], y.shape()[y.rank() - back])) number = 1;
    } else if (form.does == Does::slice && form.steps[i] > 0) {
      const Dim& size = x.shape()[static_cast<std::size_t>(form.axes[i])];
      const Dim from_end = editor.simplest(number - size);
      if (is_constant(from_end) && scale_of(from_end) < 0 && editor.holds(ge(number, 0))) {
        number = from_end;
      } else if (&list == &form.stops && editor.tensor(list.value).dtype() == DType::int64 &&
                 editor.holds(ge(number, size))) {
        number = i64_max;
      }
    }
  }
  return numbers;
}

/// Going backward, onnxruntime reads the greatest stop as "no end", but ONNX's inference as an empty slice. Once more
/// sizes are constants, the runtime's own check of shapes would refuse the model. The least stop means one thing to
/// both.
SYMSHAPE_COLD inline bool open_backward_stops(Editor& editor, const NodeForm& form) {
  if (form.does != Does::slice || !form.stops.numbers) return false;
  if (std::none_of(form.steps.begin(), form.steps.end(), [](i64 step) { return step < 0; })) return false;
  NodeForm plain = form;
  for (std::size_t i = 0; i < form.steps.size(); ++i) {
    Dim& stop = (*plain.stops.numbers)[i];
    if (form.steps[i] < 0 && (stop == i64_max || stop == INT32_MAX)) stop = i64_min;
  }
  if (*plain.stops.numbers == *form.stops.numbers || !plain.stops.constants()) return false;
  plain.stops.value = ValueIndex::none;
  if (plain.list.constants()) plain.list.value = ValueIndex::none;
  if (plain.list.value != ValueIndex::none && editor.tensor(plain.list.value).dtype() != DType::int64) return false;
  return editor.replace(form.node, plain);
}

SYMSHAPE_COLD inline bool fix_bounds(Editor& editor, const NodeForm& form) {
  if (open_backward_stops(editor, form)) return true;
  for (const Listing* list : {&form.list, &form.stops}) {
    if (!is_computed(editor, *list) || !list->numbers || editor.tensor(list->value).dtype() != DType::int64) continue;
    const std::optional<Axes> numbers = constants_of(plainer_list(editor, form, *list));
    if (numbers) return editor.set_input(form.node, list->slot, editor.constant(Array::of(*numbers))), true;
  }
  return false;
}

SYMSHAPE_COLD inline bool merge_transposes(Editor& editor, const NodeForm& form) {
  const NodeForm inner = form.does == Does::transpose ? editor.source(form.operand()) : NodeForm();
  if (inner.does != Does::transpose) return false;
  NodeForm both{Does::transpose, {inner.operand()}};
  for (const i64 axis : form.axes) both.axes.push_back(inner.axes[static_cast<std::size_t>(axis)]);
  return keeps_order(editor, both) ? editor.forward(form, inner.operand()) : editor.replace(form.node, both);
}

SYMSHAPE_COLD inline bool merge_slices(Editor& editor, const NodeForm& form) {
  if (form.does != Does::slice || !editor.is_private(form.operand(), form.node)) return false;
  NodeForm both = editor.source(form.operand());
  const std::optional<Axes> starts = form.list.constants();
  const std::optional<Axes> stops = form.stops.constants();
  if (both.does != Does::slice || !starts || !stops || !both.list.constants() || !both.stops.constants()) return false;
  Dims& first = *both.list.numbers;
  Dims& end = *both.stops.numbers;
  for (std::size_t i = 0; i < form.axes.size(); ++i) {
    const std::size_t at = both.axes.index_of(form.axes[i]);
    if (at == both.axes.size()) {
      both.axes.push_back(form.axes[i]);
      both.steps.push_back(form.steps[i]);
      first.push_back((*starts)[i]);
      end.push_back((*stops)[i]);
      continue;
    }
    // Bounds that count from the front add up. Those near a limit of int32 may mean "no end".
    const auto is_plain = [](i64 bound) { return bound >= 0 && bound < INT32_MAX / 2; };
    const i64 offset = scale_of(first[at]);
    const i64 limit = scale_of(end[at]);
    const i64 stop = (*stops)[i];
    if (both.steps[at] != 1 || form.steps[i] < 1 || !is_plain(offset) || !is_plain((*starts)[i])) return false;
    if (stop != i64_max && (stop < 0 ? limit != i64_max : !is_plain(stop) || !(is_plain(limit) || limit == i64_max)))
      return false;
    first[at] = offset + (*starts)[i];
    if (stop != i64_max) end[at] = stop < 0 ? stop : std::min(limit, offset + stop);
    both.steps[at] = form.steps[i];
  }
  both.list.value = both.stops.value = ValueIndex::none;
  return editor.replace(form.node, both);
}

/// Slices that take an axis apart, from its front to its end.
SYMSHAPE_COLD inline bool join_slices(Editor& editor, const NodeForm& form) {
  const auto span_of = [&editor](const NodeForm& slice) -> std::pair<i64, i64> {
    const auto starts = slice.does == Does::slice && slice.steps == Axes{1} ? slice.list.constants() : std::nullopt;
    if (!starts || !editor.result(slice).has_rank()) return {};
    const auto axis = static_cast<std::size_t>(slice.axes[0]);
    const Dim size = editor.tensor(slice.operand()).shape()[axis];
    const Dim length = editor.result(slice).shape()[axis];
    if (!is_constant(size) || !is_constant(length) || length == 0) return {};
    const i64 start = std::max<i64>((*starts)[0] + ((*starts)[0] < 0 ? scale_of(size) : 0), 0);
    return {start, start + scale_of(length)};
  };
  const auto [start, end] = span_of(form);
  if (end == 0) return false;
  const auto key = [&form](i64 at) {
    return mix(mix(position_of(form.operand()), static_cast<u64>(form.axes[0]) << 32U), static_cast<u64>(at));
  };
  editor.slices[key(end)] = static_cast<std::uint32_t>(form.node);
  if (start == 0 || editor.tensor(form.operand()).shape()[static_cast<std::size_t>(form.axes[0])] != end) return false;
  Graph& graph = editor.graph;
  NodeForm split{Does::split, {form.operand()}, form.axes, {Dims{end - start}}};
  std::vector<ValueIndex> parts{editor.result(form.node)};
  for (i64 at = start; at != 0;) {
    const auto found = editor.slices.find(key(at));
    if (found == editor.slices.end() || graph.block_of(NodeIndex{found->second}) != graph.block_of(form.node))
      return false;
    const NodeForm other = editor.form(NodeIndex{found->second});
    const auto [first, last] = span_of(other);
    if (last != at || other.operand() != form.operand() || other.axes != form.axes) return false;
    if (editor.readers(editor.result(other.node)) == 0 || parts.size() == max_tracked_elements) return false;
    split.list.numbers->insert_at(0, last - first);
    parts.insert(parts.begin(), editor.result(other.node));
    at = first;
  }
  if (!editor.can_write(split)) return false;
  // It must come before the readers of every part.
  const NodeIndex maker = graph.producer(form.operand());
  const BlockIndex block = graph.block_of(form.node);
  const bool is_local = maker != NodeIndex::none && graph.block_of(maker) == block;
  std::vector<NodeIndex> slices;
  slices.reserve(parts.size());
  for (const ValueIndex part : parts) slices.push_back(graph.producer(part));
  editor.emit(split, parts, {block, is_local ? graph.next(maker) : graph.block(block).first}, graph.name(form.node));
  for (const NodeIndex slice : slices) editor.remove(slice);
  return true;
}

/// Whether a cast keeps every value, and a cast after it does what it would have done to the original.
SYMSHAPE_COLD inline bool is_widening(DType from, DType to, DType last) {
  if (!is_plain_type(from) || !is_plain_type(to) || !is_plain_type(last)) return false;
  if (from == DType::boolean) return true;
  if (is_floating(from)) return is_floating(to) && bits_of(to) > bits_of(from);
  if (is_floating(to)) return bits_of(from) <= tracked::precision_of(to) && (last == from || !is_integer(last));
  return is_integer(to) && bits_of(to) > bits_of(from) && (is_signed_integer(to) || !is_signed_integer(from));
}

SYMSHAPE_COLD inline bool merge_casts(Editor& editor, const NodeForm& form) {
  const NodeForm inner = form.does == Does::cast ? editor.source(form.operand()) : NodeForm();
  const DType from = editor.tensor(inner.operand()).dtype();
  if (inner.does != Does::cast || !is_widening(from, inner.dtype, form.dtype)) return false;
  if (from == form.dtype) return editor.forward(form, inner.operand());
  return editor.replace(form.node, {.does = Does::cast, .operands = {inner.operand()}, .dtype = form.dtype});
}

SYMSHAPE_COLD inline bool merge_concats(Editor& editor, const NodeForm& form) {
  if (form.does != Does::concat) return false;
  const auto axis = static_cast<std::size_t>(form.axes[0]);
  NodeForm whole{Does::concat, {}, form.axes};
  for (const ValueIndex part : form.operands) {
    const Tensor type = editor.tensor(part);
    if (axis < type.rank() && editor.simplest(type.shape()[axis]) == 0) continue;
    const NodeForm inner = editor.is_private(part, form.node) ? editor.source(part) : NodeForm();
    // A long chain is joined in stretches, so that the work stays linear.
    if (inner.does == Does::concat && inner.axes == form.axes && inner.operands.size() < 64) {
      whole.operands.insert(whole.operands.end(), inner.operands.begin(), inner.operands.end());
    } else {
      whole.operands.push_back(part);
    }
  }
  if (whole.operands.size() == 1) return is_result(editor, form, whole.operand());
  return !whole.operands.empty() && whole.operands != form.operands && editor.replace(form.node, whole);
}

}  // namespace symshape::detail::simplification
