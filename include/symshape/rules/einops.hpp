// Rules for einops patterns. `names` and `sizes` give the sizes of axes that the input does not determine.
#pragma once

#include <symshape/rules/pattern.hpp>

namespace symshape {
namespace fault {
inline constexpr Fault pattern_axis_only_in_input{"pattern", "the output lacks an axis (column and axis)"};
inline constexpr Fault pattern_axis_only_in_output{"pattern", "the input lacks an axis (column and axis)"};
inline constexpr Fault pattern_axis_has_no_size{"pattern", "an axis needs a given size (column and axis)"};
inline constexpr Fault pattern_given_axis_unknown_or_repeated{"pattern",
                                                              "a given size has no axis of its own (index and name)"};
inline constexpr Fault pattern_given_size_is_negative{"pattern", "a given size is negative"};
inline constexpr Fault pattern_divides_by_zero{"pattern", "an axis cannot be inferred beside a size of 0"};
inline constexpr Fault rearrange_rank_differs{"rearrange", "the rank differs from the pattern's"};
inline constexpr Fault rearrange_size_differs{"rearrange", "the size differs from its given axes"};
inline constexpr Fault rearrange_size_not_multiple{"rearrange", "the size is no multiple of its given axes"};
inline constexpr Fault reduce_rank_differs{"reduce", "the rank differs from the pattern's"};
inline constexpr Fault reduce_size_differs{"reduce", "the size differs from its given axes"};
inline constexpr Fault reduce_size_not_multiple{"reduce", "the size is no multiple of its given axes"};
inline constexpr Fault repeat_rank_differs{"repeat", "the rank differs from the pattern's"};
inline constexpr Fault repeat_size_differs{"repeat", "the size differs from its given axes"};
inline constexpr Fault repeat_size_not_multiple{"repeat", "the size is no multiple of its given axes"};
}  // namespace fault

namespace detail {

struct EinopsKind {
  bool may_drop_axes;
  bool may_add_axes;
  const Fault& rank_differs;
  const Fault& size_differs;
  const Fault& size_not_multiple;
};

class EinopsSizes {
 public:
  constexpr EinopsSizes(Context& context, const EinopsKind& kind) : context_(context), kind_(kind) {}

  constexpr void set(std::string_view name, const Dim& size) {
    names_.push_back(name);
    sizes_.push_back(size);
  }

  /// Sets `size` for a number, or for a name that has one.
  constexpr bool find(std::string_view text, Dim& size) const {
    if (is_digit(text[0])) {
      i64 number = 0;
      for (const char digit : text) number = number * 10 + (digit - '0');
      size = number;
      return true;
    }
    if (names_.contains(text)) size = sizes_[names_.index_of(text)];
    return names_.contains(text);
  }

  constexpr void read(const PatternTerm& term, const Shape& shape) {
    const std::size_t hidden = ellipsis_rank(context_, term, shape, kind_.rank_differs);
    std::size_t axis = 0;
    for (std::size_t first = 0, last = 0; first < term.axes.size() && !context_.failed(); first = last) {
      while (last < term.axes.size() && term.axes[last].group == term.axes[first].group) ++last;
      if (term.axes[first].text == ellipsis) {
        append(batch_, shape, axis, axis + hidden);
        axis += hidden;
      } else {
        read_group(term, first, last, shape[axis], as_axis(axis));
        ++axis;
      }
    }
  }

  constexpr Dims compose(const PatternTerm& term) {
    Dims dims;
    for (std::size_t i = 0; i < term.axes.size(); ++i) {
      const PatternAxis& axis = term.axes[i];
      if (axis.text == ellipsis && !axis.is_grouped) {
        for (const Dim& dim : batch_) dims.push_back(dim);
        continue;
      }
      Dim size;
      if (axis.text == ellipsis) {
        size = product_of(batch_);
      } else if (!find(axis.text, size)) {
        fail_at(context_, fault::pattern_axis_has_no_size, axis);
      }
      if (i == 0 || term.axes[i - 1].group != axis.group) dims.push_back(1);
      dims.back() = dims.back() * size;
    }
    return dims;
  }

 private:
  constexpr void read_group(const PatternTerm& term, std::size_t first, std::size_t last, const Dim& size, i64 axis) {
    Dim given = 1;
    std::size_t unknown_at = last;
    for (std::size_t i = first; i < last; ++i) {
      Dim part;
      if (find(term.axes[i].text, part)) {
        given = given * part;
      } else if (unknown_at == last) {
        unknown_at = i;
      } else {
        fail_at(context_, fault::pattern_axis_has_no_size, term.axes[i]);
      }
    }
    if (unknown_at == last) {
      need_equal(context_, size, given, kind_.size_differs, axis);
      return;
    }
    if (!is_integer(given, 1)) {
      need_at_least(context_, given, 1, fault::pattern_divides_by_zero, axis);
      context_.need(divisible(size, given), kind_.size_not_multiple, axis);
    }
    set(term.axes[unknown_at].text, size / given);
  }

  Context& context_;
  const EinopsKind& kind_;
  Vector<std::string_view> names_;
  Dims sizes_;
  Dims batch_;
};

/// Fails at the first axis of `term` that `other` lacks. A 1 may always come and go.
constexpr void need_axes_in(Context& context, const PatternTerm& term, const PatternTerm& other, const Fault& fault) {
  for (const PatternAxis& axis : term.axes) {
    if (axis.text != "1" && (is_digit(axis.text[0]) || !other.has(axis.text))) fail_at(context, fault, axis);
  }
}

constexpr Shape apply_pattern(Context& context, const Shape& x, std::string_view pattern, const Dims& names,
                              const Dims& given, const EinopsKind& kind) {
  const PatternParser parsed(context, pattern, false);
  const PatternTerm& input = parsed.inputs[0];
  const PatternTerm& output = parsed.output;
  if (!kind.may_drop_axes) need_axes_in(context, input, output, fault::pattern_axis_only_in_input);
  if (!kind.may_add_axes) need_axes_in(context, output, input, fault::pattern_axis_only_in_output);
  if (input.has(ellipsis) && input.axes[input.find(ellipsis)].is_grouped) {
    fail_at(context, fault::pattern_text_is_unexpected, input.axes[input.find(ellipsis)]);
  }
  if (output.has(ellipsis) && !input.has(ellipsis)) {
    fail_at(context, fault::pattern_axis_only_in_output, output.axes[output.find(ellipsis)]);
  }
  EinopsSizes sizes(context, kind);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string_view name = symbol_name(names[i]);
    if (i >= given.size() || names.index_of(names[i]) < i || !(input.has(name) || output.has(name))) {
      context.fail(fault::pattern_given_axis_unknown_or_repeated, i, names[i]);
      return {};
    }
    need_at_least(context, given[i], 0, fault::pattern_given_size_is_negative);
    sizes.set(name, given[i]);
  }
  if (context.failed()) return {};
  sizes.read(input, x);
  return sizes.compose(output);
}

}  // namespace detail

namespace rules {

/// Regroups and reorders axes by an einops pattern, whose two sides have the same axes.
constexpr Shape rearrange(Context& context, const Shape& x, std::string_view pattern, const Dims& names,
                          const Dims& sizes) {
  return detail::apply_pattern(
      context, x, pattern, names, sizes,
      {false, false, fault::rearrange_rank_differs, fault::rearrange_size_differs, fault::rearrange_size_not_multiple});
}

/// As `rearrange`, but the output may leave axes out.
constexpr Shape reduce_by_pattern(Context& context, const Shape& x, std::string_view pattern, const Dims& names,
                                  const Dims& sizes) {
  return detail::apply_pattern(
      context, x, pattern, names, sizes,
      {true, false, fault::reduce_rank_differs, fault::reduce_size_differs, fault::reduce_size_not_multiple});
}

/// As `rearrange`, but the output may have new axes.
constexpr Shape repeat(Context& context, const Shape& x, std::string_view pattern, const Dims& names,
                       const Dims& sizes) {
  return detail::apply_pattern(
      context, x, pattern, names, sizes,
      {false, true, fault::repeat_rank_differs, fault::repeat_size_differs, fault::repeat_size_not_multiple});
}

}  // namespace rules
}  // namespace symshape
