// Integer arithmetic and choices on Dims, as tensor libraries define them.
#pragma once

#include <symshape/shape/steps.hpp>

namespace symshape::detail::tracked {

constexpr Dim absolute(Context& context, const Dim& value) { return greater(context, value, -value); }

constexpr Dim sign(Context& context, const Dim& value) { return lesser(context, greater(context, value, -1), 1); }

/// Division that rounds toward zero. The divisor is not 0.
constexpr Dim truncated_quotient(Context& context, const Dim& a, const Dim& b) {
  if (bounds_of(b).low < 0 && !context.holds(ge(b, 0))) {
    const Dim size = absolute(context, b);
    return (max(a, 0) / size - max(-a, 0) / size) * sign(context, b);
  }
  if (bounds_of(a).low >= 0 || context.holds(ge(a, 0))) return a / b;
  Dim quotient;
  if (is_valid(a) && is_valid(b) && divide_exactly(a, b, quotient)) return quotient;
  if (context.holds(le(a, 0))) return -(-a / b);
  if (context.holds(gt(a, -b))) return max(a, 0) / b;
  return max(a, 0) / b - max(-a, 0) / b;
}

/// 1 where the claim holds, and 0 elsewhere.
constexpr Dim indicator(Context& context, const Claim& claim) {
  if (const Verdict known = context.verdict(claim); known != unknown) return known == proved ? 1 : 0;
  const Dim excess = claim.left - claim.right;
  switch (claim.relation) {
    case Relation::gt: return lesser(context, greater(context, excess, 0), 1);
    case Relation::ge: return lesser(context, greater(context, excess + 1, 0), 1);
    case Relation::lt: return lesser(context, greater(context, -excess, 0), 1);
    case Relation::le: return lesser(context, greater(context, 1 - excess, 0), 1);
    case Relation::ne: return lesser(context, absolute(context, excess), 1);
    case Relation::all:
    case Relation::any: break;
    default: return 1 - indicator(context, !claim);
  }
  const bool needs_all = claim.relation == Relation::all;
  Dim result = needs_all ? 1 : 0;
  for (const Claim& part : claim.parts) {
    result = combine(needs_all ? Kind::min : Kind::max, result, indicator(context, part));
  }
  return result;
}

/// `a` where the claim holds, and `b` elsewhere.
constexpr Dim choose(Context& context, const Claim& claim, const Dim& a, const Dim& b) {
  if (a == b) return a;
  if (const Verdict known = context.verdict(claim); known != unknown) return known == proved ? a : b;
  const Claim opposite = !claim;
  if (context.holds(opposite || eq(a, b))) return b;
  if (context.holds(claim || eq(a, b))) return a;
  if (context.holds((opposite || le(a, b)) && (claim || le(b, a)))) return min(a, b);
  if (context.holds((opposite || ge(a, b)) && (claim || ge(b, a)))) return max(a, b);
  return context.simplify(b + indicator(context, claim) * (a - b));
}

}  // namespace symshape::detail::tracked
