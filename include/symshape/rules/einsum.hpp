// The rule for Einstein summation.
#pragma once

#include <symshape/rules/broadcast.hpp>
#include <symshape/rules/pattern.hpp>

namespace symshape {
namespace fault {
inline constexpr Fault einsum_operand_count_differs{"einsum", "the number of operands differs from the equation's"};
inline constexpr Fault einsum_rank_differs{"einsum", "a rank differs from the equation's"};
inline constexpr Fault einsum_sizes_differ{"einsum", "the sizes of one letter differ"};
inline constexpr Fault einsum_sizes_do_not_broadcast{"einsum", "the sizes under the ellipsis do not broadcast"};
inline constexpr Fault einsum_output_axis_is_unknown{"einsum", "no input has this letter (column and letter)"};
}  // namespace fault

namespace detail {

struct EinsumLetter {
  char letter = 0;
  Dim size;
  int uses = 0;
};

/// The letters of all operands, in ASCII order, and the shape under their ellipses.
struct EinsumSizes {
  Vector<EinsumLetter> letters;
  Shape batch;

  [[nodiscard]] constexpr std::size_t position(char letter) const {
    std::size_t index = 0;
    while (index < letters.size() && letters[index].letter < letter) ++index;
    return index;
  }
  [[nodiscard]] constexpr bool has(char letter) const {
    return position(letter) < letters.size() && letters[position(letter)].letter == letter;
  }

  constexpr void read(Context& context, const PatternTerm& term, const Shape& shape) {
    const std::size_t hidden = ellipsis_rank(context, term, shape, fault::einsum_rank_differs);
    const std::size_t dots = term.find(ellipsis);
    const auto axis_of = [&](std::size_t index) { return index > dots ? index + hidden - 1 : index; };
    for (std::size_t i = 0; i < term.axes.size() && !context.failed(); ++i) {
      const std::size_t axis = axis_of(i);
      if (i == dots) {
        Dims dims;
        append(dims, shape, axis, axis + hidden);
        batch = broadcast_leading(context, batch, dims, fault::einsum_sizes_do_not_broadcast);
        continue;
      }
      const char letter = term.axes[i].text[0];
      if (!has(letter)) letters.insert_at(position(letter), {letter, 1, 0});
      EinsumLetter& entry = letters[position(letter)];
      ++entry.uses;
      // Within one operand a repeated letter takes a diagonal, and does not broadcast.
      if (const std::size_t first = term.find(term.axes[i].text); first < i) {
        need_equal(context, shape[axis_of(first)], shape[axis], fault::einsum_sizes_differ, as_axis(axis));
      } else {
        entry.size = broadcast_sizes(context, entry.size, shape[axis], fault::einsum_sizes_differ, as_axis(axis));
      }
    }
  }
};

}  // namespace detail

namespace rules {

/// Einstein summation, as NumPy's: a size of 1 broadcasts between operands, and without `->` the output has the
/// ellipsis and then the letters that occur once, in order. An ellipsis that the output leaves out is summed over.
constexpr Shape einsum(Context& context, std::string_view equation, const Shapes& operands) {
  const detail::PatternParser parsed(context, equation, true);
  if (parsed.inputs.size() != operands.size()) {
    context.fail(fault::einsum_operand_count_differs, operands.size(), parsed.inputs.size());
  }
  detail::EinsumSizes sizes;
  for (std::size_t k = 0; k < operands.size() && !context.failed(); ++k)
    sizes.read(context, parsed.inputs[k], operands[k]);
  Dims dims;
  if (!parsed.has_output) {
    dims = sizes.batch.dims();
    for (const detail::EinsumLetter& entry : sizes.letters) {
      if (entry.uses == 1) dims.push_back(entry.size);
    }
  }
  for (std::size_t i = 0; i < parsed.output.axes.size() && !context.failed(); ++i) {
    const detail::PatternAxis& axis = parsed.output.axes[i];
    if (axis.text == detail::ellipsis) {
      detail::append(dims, sizes.batch, 0, sizes.batch.rank());
    } else if (parsed.output.find(axis.text) < i) {
      detail::fail_at(context, fault::pattern_axis_is_repeated, axis);
    } else if (sizes.has(axis.text[0])) {
      dims.push_back(sizes.letters[sizes.position(axis.text[0])].size);
    } else {
      detail::fail_at(context, fault::einsum_output_axis_is_unknown, axis);
    }
  }
  return dims;
}

}  // namespace rules
}  // namespace symshape
