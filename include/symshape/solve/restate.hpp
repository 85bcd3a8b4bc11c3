// A claim solved for its symbols as far as that is exact, and laid out as a person would write it.
#pragma once

#include <cstddef>
#include <utility>

#include <symshape/solve/decide.hpp>

namespace symshape::detail {

/// Whether the expression is defined at every binding.
inline bool is_total(const Dim& dim) {
  if (node_of(dim) == nullptr) return true;
  const Kind kind = node_of(dim)->kind;
  if (kind == Kind::broadcast || kind == Kind::invalid) return false;
  if ((kind == Kind::floor_div || kind == Kind::mod) && bounds_of(node_of(dim)->operands[1]).contains(0)) return false;
  for (const Dim& operand : node_of(dim)->operands) {
    if (!is_total(operand)) return false;
  }
  return true;
}

inline bool is_total(const Claim& claim) {
  bool total = true;
  for_each_operand(claim, [&total](const Dim& operand) { total = total && is_total(operand); });
  return total;
}

/// The result has the claim's truth value wherever the facts hold and the claim is defined.
class Restater {
 public:
  explicit Restater(Facts& facts) : facts_(facts) {}

  /// Proving that one of its alternatives covers another is dear, and can be left for a later call.
  Claim restate(const Claim& claim, bool compares_alternatives = true) {
    const Dim& a = claim.left;
    const Dim& b = claim.right;
    if (is_invalid(a) || is_invalid(b)) return claim;
    if (is_compound(claim)) {
      Claim whole(claim.relation, {});
      for (const Claim& part : claim.parts) append(whole, restate(part));
      return pruned(std::move(whole), compares_alternatives);
    }
    if (const Verdict evident = glance(facts_, claim); evident != unknown) return truth(evident == proved);
    if (claim.relation == Relation::broadcastable) {
      Claim cases = restate(eq(a, b) || eq(a, 1) || eq(b, 1));
      return size_of(cases) < size_of(claim) ? cases : claim;
    }
    if (Claim shorter; claim.relation == Relation::eq && cancel_factor(a, b, shorter)) return restate(shorter);
    if (claim.relation == Relation::divisible && (node_of(b) != nullptr || scale_of(b) == 0)) return claim;
    if (Claim bound; is_bound_of_symbol(claim, bound)) {
      const Verdict evident = bound == claim ? unknown : glance(facts_, bound);
      return evident != unknown ? truth(evident == proved) : bound;
    }
    const Dim gap = claim.relation == Relation::divisible ? a % b : a - b;
    if (!has_room(gap)) return claim;
    switch (claim.relation) {
      case Relation::lt: return not_negative(-1 - gap);
      case Relation::le: return not_negative(-gap);
      case Relation::gt: return not_negative(gap - 1);
      case Relation::ge: return not_negative(gap);
      case Relation::ne: return by_sides(Relation::ne, gap, gap - 1, -1 - gap);
      default: return by_sides(Relation::eq, gap, gap, -gap);
    }
  }

 private:
  static constexpr std::size_t max_pruned_parts = 6;

  static Claim truth(bool value) { return {value ? Relation::all : Relation::any, {}}; }

  /// Whether the expression can be negated, and moved by 1.
  static bool has_room(const Dim& gap) {
    constexpr std::uint32_t short_expression = 64;
    if (is_invalid(gap)) return false;
    bool is_modest = tree_size_of(gap) < short_expression;
    for (const Dim& term : Terms(gap)) is_modest = is_modest && magnitude(scale_of(term)) < i64_max;
    return is_modest || !(is_invalid(-1 - gap) || is_invalid(1 - gap) || is_invalid(gap - 1) || is_invalid(gap + 1));
  }

  /// The most common claim, such as `2*((H + 31)//32) < 100`, is solved without building an expression.
  static bool is_bound_of_symbol(const Claim& claim, Claim& bound) {
    constexpr u64 modest = u64{1} << 60U;
    if (claim.relation < Relation::lt || claim.relation > Relation::ge || node_of(claim.right) != nullptr) return false;
    Interval range = interval_sum(allowed_gap(claim.relation), bounds_of(claim.right));
    for (const Dim* rest = &claim.left; magnitude(range.low == i64_min ? range.high : range.low) < modest;) {
      if (Terms(*rest).count > (constant_term(*rest) != 0 ? 2U : 1U)) return false;
      const Affine affine = affine_of(*rest);
      const Node& node = *node_of(affine.form);
      range = range_of_form(affine, range);
      const i64 end = range.low == i64_min ? range.high : range.low;
      if (node.kind == Kind::symbol && magnitude(end) < modest) {
        const Relation upper = end == node.bounds.low ? Relation::eq : Relation::le;
        bound = {range.low == i64_min ? upper : Relation::ge, affine.form, end};
        return true;
      }
      const i64 divisor = constant_divisor(&node, Kind::floor_div);
      if (divisor == 0 || magnitude(end) >= modest / magnitude(divisor)) return false;
      range = interval_sum(interval_scaled(range, divisor), {0, divisor - 1});
      rest = &node.operands[0];
    }
    return false;
  }

  static bool is_linear(const Dim& gap) {
    for (const Dim& term : Terms(gap)) {
      if (node_of(term) != nullptr && node_of(term)->kind != Kind::symbol) return false;
    }
    return true;
  }

  static void append(Claim& whole, Claim part) {
    if (part.relation != whole.relation) return whole.parts.push_back(std::move(part));
    for (Claim& inner : part.parts) whole.parts.push_back(std::move(inner));
  }

  /// `f*x == f*y` is `x == y` where f is not 0, and otherwise `f == 0 or x == y`, which is taken if it is shorter.
  bool cancel_factor(const Dim& a, const Dim& b, Claim& result) {
    if (node_of(a) == nullptr || node_of(b) == nullptr) return false;
    const Dim common = common_factor(content_of(a), content_of(b));
    Dim left;
    Dim right;
    if (node_of(common) == nullptr || !divide_exactly(a, share(node_of(common)), left) ||
        !divide_exactly(b, share(node_of(common)), right))
      return false;
    result = truth(false);
    for (std::size_t i = 0; i < degree_of(node_of(common)); ++i) {
      const Claim is_zero = eq(share(factor_of(node_of(common), i)), 0);
      if (!proves(facts_, !is_zero, budget_)) result.parts.push_back(is_zero);
    }
    result.parts.push_back(eq(left, right));
    return size_of(result) < size_of(eq(a, b));
  }

  /// Folds true and false parts, and drops an alternative that another covers.
  Claim pruned(Claim whole, bool compares_alternatives = true) {
    Vector<Claim>& parts = whole.parts;
    for (const Claim& part : parts) {
      if (is_compound(part) && part.parts.empty()) return part;
    }
    if (compares_alternatives && whole.relation == Relation::any && parts.size() <= max_pruned_parts &&
        is_total(whole)) {
      for (std::size_t i = parts.size(); i-- > 0 && parts.size() > 1;) {
        Claim covered = whole;
        covered.parts[i] = !parts[i];
        if (proves(facts_, covered, budget_)) parts.erase_at(i);
      }
    }
    if (parts.size() == 1) return parts[0];
    return whole;
  }

  /// `a + 2 - b` against 0 as `a + 2` against `b`, with a positive term on the left.
  static Claim laid_out(Relation relation, const Dim& gap) {
    if (node_of(gap) == nullptr) return truth(relates(relation, scale_of(gap), 0));
    const Affine affine = affine_of(gap);
    const Interval range = range_of_form(affine, allowed_gap(relation));
    if (relation != Relation::ge && range.is_empty()) return truth(relation == Relation::ne);
    const bool is_upper = relation == Relation::ge && affine.scale < 0;
    const i64 bound = is_upper ? range.high : range.low;
    Dim right = bound;
    Dim left = affine.form;
    for (const Dim& term : Terms(affine.form)) {
      if (scale_of(term) < 0) right = right - term;
    }
    if (node_of(right) != nullptr) left = left + (right - bound);
    if (bound == i64_min || bound == i64_max || is_invalid(left)) return {relation, gap, 0};
    if (relation == Relation::ge && node_of(right) != nullptr && bound == (is_upper ? -1 : 1)) {
      return {is_upper ? Relation::lt : Relation::gt, left, right - bound};
    }
    if (is_upper && bound == bounds_of(affine.form).low) return eq(left, right);
    return {is_upper ? Relation::le : relation, left, right};
  }

  /// An equality is two bounds, and its negation one of two. They replace it where they are plainer.
  Claim by_sides(Relation relation, const Dim& gap, const Dim& upward, const Dim& downward) {
    Claim plain = laid_out(relation, gap);
    if (is_compound(plain)) return plain;
    if (relation == Relation::eq && is_linear(gap) && glance(facts_, ge(gap, 0)) == unknown &&
        glance(facts_, le(gap, 0)) == unknown)
      return plain;
    Claim sides(relation == Relation::eq ? Relation::all : Relation::any, {});
    append(sides, not_negative(upward));
    append(sides, not_negative(downward));
    sides = pruned(std::move(sides));
    if (relation == Relation::eq && sides.relation == Relation::all && sides.parts.size() == 2) {
      const Claim& lower = sides.parts[0];
      const Claim& upper = sides.parts[1];
      if (!is_compound(lower) && lower.left == upper.left && lower.right == upper.right &&
          lower.relation != upper.relation && relates(lower.relation, 0, 0) && relates(upper.relation, 0, 0)) {
        return eq(lower.left, lower.right);
      }
    }
    const bool is_plainer = size_of(sides) < size_of(plain) + (relation == Relation::ne ? 1 : 0);
    return is_plainer ? sides : plain;
  }

  Claim not_negative(const Dim& gap) {
    if (const Verdict evident = glance(facts_, ge(gap, 0)); evident != unknown) return truth(evident == proved);
    Claim plain = laid_out(Relation::ge, gap);
    if (is_compound(plain) || is_linear(gap) || !budget_.spend(u64{100} * tree_size_of(gap))) return plain;
    // The same bound with coprime coefficients.
    const Dim slack = gap / gcd(affine_of(gap).scale, 0);
    if (is_invalid(slack)) return plain;
    for (const Dim& term : Terms(slack)) {
      Claim opened;
      if (node_of(term) == nullptr || !open(term, slack - term, opened)) continue;
      if (size_of(opened) <= size_of(plain) + 2) return opened;
    }
    return plain;
  }

  /// Restates `term + rest >= 0` without the term's outermost operation.
  bool open(const Dim& term, const Dim& rest, Claim& result) {
    const Kind kind = node_of(term)->kind;
    const Dims& operands = node_of(term)->operands;
    Dims gaps;
    bool needs_all = true;
    if (const i64 divisor = constant_divisor(node_of(term), Kind::floor_div);
        divisor != 0 && magnitude(scale_of(term)) == 1) {
      gaps.push_back(add_scaled(scale_of(term) == 1 ? operands[0] : divisor - 1 - operands[0], rest, divisor));
    } else if (kind == Kind::min || kind == Kind::max) {
      needs_all = (kind == Kind::min) == (scale_of(term) > 0);
      for (const Dim& operand : operands) gaps.push_back(add_scaled(rest, operand, scale_of(term)));
    } else if (kind == Kind::mul && scale_of(term) == 1 && is_integer(rest, -1)) {
      for (const Dim& factor : operands) {
        if (bounds_under(facts_, factor).low < 0) return false;
        gaps.push_back(factor - 1);
      }
    }
    if (gaps.empty()) return false;
    result = truth(needs_all);
    for (const Dim& gap : gaps) {
      if (is_invalid(gap)) return false;
      append(result, not_negative(gap));
    }
    result = pruned(std::move(result));
    return true;
  }

  Facts& facts_;
  Budget budget_;
};

}  // namespace symshape::detail
