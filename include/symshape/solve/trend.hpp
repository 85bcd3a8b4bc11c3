// How an expression of one variable behaves in the long run: it repeats, and rises by a fixed amount each time.
#pragma once

#include <symshape/solve/record.hpp>

namespace symshape::detail {

constexpr std::uint32_t tree_size_of(const Dim& dim) { return node_of(dim) != nullptr ? node_of(dim)->tree_size : 1; }

/// A symbol, or a product of several, such as an area.
constexpr bool is_variable(const Node& node) {
  return node.kind == Kind::symbol || (node.kind == Kind::mul && (node.symbol_mask & (node.symbol_mask - 1)) != 0);
}

/// Keeps `only` pointing to the one variable seen so far. False at a second one.
constexpr bool has_only_variable(const Dim& dim, Node*& only) {
  Node* const node = node_of(dim);
  if (node == nullptr) return true;
  if (is_variable(*node)) return same_node(only == nullptr ? only = node : only, node);
  for (const Dim& operand : node->operands) {
    if (!has_only_variable(operand, only)) return false;
  }
  return true;
}

/// The claim's variable, or null unless it has exactly one.
constexpr Node* only_variable(const Claim& claim) {
  Node* only = nullptr;
  bool is_alone = true;
  for_each_operand(claim, [&](const Dim& operand) { is_alone = is_alone && has_only_variable(operand, only); });
  return is_alone ? only : nullptr;
}

constexpr Node* only_symbol(const Claim& claim) {
  Node* const only = only_variable(claim);
  return only != nullptr && only->kind == Kind::symbol ? only : nullptr;
}

/// A measure of the claim that grows with its printed length.
constexpr std::size_t size_of(const Claim& claim) {
  std::size_t size = is_compound(claim) ? 0 : tree_size_of(claim.left) + tree_size_of(claim.right);
  for (const Claim& part : claim.parts) size += size_of(part);
  return claim.relation == Relation::broadcastable ? 2 * size + 2 : size;
}

struct OneValue {
  i64 value;

  static constexpr bool stands_for(const Node& node) { return is_variable(node); }
  constexpr const i64* operator()(const Node& /*variable*/) const { return &value; }
};

struct OneShortValue : OneValue {
  static constexpr bool keeps_to_64_bits = true;
};

/// Of a Dim or a Claim, where every variable has the value.
template <class Expression>
constexpr Evaluation evaluate_at(const Expression& expression, i64 value) {
  const Evaluation result = evaluate_with(expression, OneShortValue{{value}});
  return result.defect != Defect::overflow ? result : evaluate_with(expression, OneValue{value});
}

/// For every `n >= from`, `f(n + period) == f(n) + gain`, and `period*f(n) - gain*n` lies in `band`.
/// A period of 0 means that no such rule is known.
struct Trend {
  i64 period = 0;
  i64 gain = 0;
  Interval band{0, 0};
  i64 from = i64_min;

  [[nodiscard]] constexpr bool is_level() const { return period != 0 && gain == 0 && band.is_point(); }
};

inline constexpr i64 max_period = 1 << 12;

/// Keeps every number so small that no product of two overflows.
constexpr Trend checked(const Trend& trend) {
  constexpr u64 most = u64{1} << 30U;
  const bool fits = trend.period <= max_period && magnitude(trend.gain) < most && magnitude(trend.band.low) < most &&
                    magnitude(trend.band.high) < most;
  return fits ? trend : Trend{};
}

/// The same trend, stated for a multiple of its period.
constexpr Trend stretched(const Trend& trend, i64 times) {
  if (times == 1) return trend;
  if (times > max_period) return {};
  return checked({trend.period * times, trend.gain * times, interval_scaled(trend.band, times), trend.from});
}

constexpr Trend trend_scaled(const Trend& trend, i64 factor) {
  if (factor == 1) return trend;
  return checked({trend.period, saturate(i128{trend.gain} * factor), interval_scaled(trend.band, factor), trend.from});
}

/// False if the common period is too long.
constexpr bool give_one_period(Trend& a, Trend& b) {
  if (a.period == 0 || b.period == 0) return false;
  const i64 common = gcd(a.period, b.period);
  const i64 own = a.period;
  a = stretched(a, b.period / common);
  b = stretched(b, own / common);
  a.from = b.from = a.from > b.from ? a.from : b.from;
  return a.period != 0 && b.period != 0;
}

constexpr Trend trend_divided(Kind kind, Trend top, i64 divisor) {
  top = stretched(top, divisor / gcd(top.gain, divisor));
  if (top.period == 0 || divisor >= i64{1} << 30U) return {};
  if (top.is_level()) {
    const i64 value = top.band.low / top.period;
    const i64 result = kind == Kind::mod ? floor_remainder(value, divisor) : floor_quotient(value, divisor);
    return {1, 0, {result, result}, top.from};
  }
  const i64 slack = top.period * (divisor - 1);
  if (kind == Kind::mod) return checked({top.period, 0, {0, slack}, top.from});
  const Interval band{-floor_quotient(slack - top.band.low, divisor), floor_quotient(top.band.high, divisor)};
  return checked({top.period, top.gain / divisor, band, top.from});
}

constexpr Trend trend_combined(Kind kind, Trend a, Trend b) {
  const Trend first = a;
  const Trend second = b;
  if (!give_one_period(a, b)) return {};
  if (kind == Kind::add) return checked({a.period, a.gain + b.gain, interval_sum(a.band, b.band), a.from});
  if (kind == Kind::mul && a.is_level()) return trend_scaled(b, a.band.low / a.period);
  if (kind == Kind::mul && b.is_level()) return trend_scaled(a, b.band.low / b.period);
  if (kind == Kind::mul && a.gain == 0 && b.gain == 0)
    return checked({a.period, 0, interval_quotient(interval_product(a.band, b.band), {a.period, a.period}), a.from});
  if (kind != Kind::min && kind != Kind::max) return {};
  if (a.gain == b.gain) return {a.period, a.gain, combined_bounds(kind, a.band, b.band), a.from};
  const Trend& slow = a.gain < b.gain ? a : b;
  const Trend& fast = a.gain < b.gain ? b : a;
  const i64 passed = -floor_quotient(fast.band.low - slow.band.high, fast.gain - slow.gain);
  Trend winner = (a.gain < b.gain) == (kind == Kind::min) ? first : second;
  winner.from = passed > a.from ? passed : a.from;
  return winner;
}

/// All variables are taken for the same one.
constexpr Trend trend_of(const Dim& dim) {
  if (node_of(dim) == nullptr) return checked({1, 0, {scale_of(dim), scale_of(dim)}});
  const Node& node = *node_of(dim);
  if (node.kind == Kind::invalid) return {};
  if (is_variable(node)) return trend_scaled({1, 1}, scale_of(dim));
  Trend trend = trend_of(node.operands[0]);
  if (node.kind == Kind::floor_div || node.kind == Kind::mod) {
    const i64 divisor = constant_divisor(&node, node.kind);
    trend = divisor != 0 ? trend_divided(node.kind, trend, divisor) : Trend{};
  } else {
    for (std::size_t i = 1; i < node.operands.size() && trend.period != 0; ++i)
      trend = trend_combined(node.kind, trend, trend_of(node.operands[i]));
  }
  return trend_scaled(trend, scale_of(dim));
}

/// The trend of a claim's truth, of which only `period` and `from` mean anything.
constexpr Trend trend_of(const Claim& claim) {
  Trend whole{1};
  for (const Claim& part : claim.parts) whole = trend_combined(Kind::add, whole, trend_of(part));
  if (is_compound(claim)) return whole;
  if (claim.relation == Relation::broadcastable)
    return trend_of(eq(claim.left, claim.right) || eq(claim.left, 1) || eq(claim.right, 1));
  Trend gap = trend_of(claim.left);
  if (claim.relation != Relation::divisible) {
    gap = trend_combined(Kind::add, gap, trend_scaled(trend_of(claim.right), -1));
  } else if (node_of(claim.right) == nullptr && scale_of(claim.right) > 0) {
    gap = trend_divided(Kind::mod, gap, scale_of(claim.right));
  } else {
    return {};
  }
  if (gap.period == 0) return {};
  if (gap.gain == 0) {
    // The truth can change only where the gap comes to 0 or passes it.
    const Interval range{-floor_quotient(-gap.band.low, gap.period), floor_quotient(gap.band.high, gap.period)};
    const bool parts_at_zero = claim.relation != Relation::ge && claim.relation != Relation::lt;
    const bool parts_below_one = claim.relation != Relation::le && claim.relation != Relation::gt;
    const bool changes =
        (parts_at_zero && range.low <= 0 && range.high >= 1) || (parts_below_one && range.low <= -1 && range.high >= 0);
    return {changes ? gap.period : 1, 0, {0, 0}, gap.from};
  }
  if (gap.gain < 0) gap = trend_scaled(gap, -1);
  const i64 positive = floor_quotient(-gap.band.low, gap.gain) + 1;
  return {1, 0, {0, 0}, positive > gap.from ? positive : gap.from};
}

/// The last value that must be looked at, of those in the range, to have seen all that the trend does there.
constexpr i64 horizon_of(const Trend& trend, Interval range) {
  if (trend.period == 0) return range.high;
  const i64 last = saturate(i128{trend.from > range.low ? trend.from : range.low} + trend.period - 1);
  return last < range.high ? last : range.high;
}

}  // namespace symshape::detail
