// Arithmetic on residue classes. A result that would overflow is weakened, so it stays true.
#pragma once

#include <symshape/expr/interval.hpp>

namespace symshape::detail {

/// The integers `residue + k*modulus`. A modulus of 0 means the residue alone; otherwise `0 <= residue < modulus`.
struct Congruence {
  i64 modulus = 1;
  i64 residue = 0;
};

constexpr Congruence residue_class(i128 modulus, i128 residue) {
  if (modulus < 0) modulus = -modulus;
  if (modulus == 1 || !fits_i64(modulus) || (modulus == 0 && !fits_i64(residue))) return {};
  return {static_cast<i64>(modulus), static_cast<i64>(modulus == 0 ? residue : floor_remainder(residue, modulus))};
}

constexpr bool admits(Congruence a, i64 value) {
  return (a.modulus == 0 ? value : floor_remainder(value, a.modulus)) == a.residue;
}

constexpr Congruence congruence_sum(Congruence a, Congruence b) {
  return residue_class(gcd(a.modulus, b.modulus), static_cast<i128>(a.residue) + b.residue);
}

constexpr Congruence congruence_product(Congruence a, Congruence b) {
  i64 left = 0;
  i64 right = 0;
  if (mul_overflows(a.modulus, gcd(b.modulus, b.residue), left) || mul_overflows(b.modulus, a.residue, right))
    return {};
  return residue_class(gcd(left, right), static_cast<i128>(a.residue) * b.residue);
}

/// A class that holds both.
constexpr Congruence congruence_hull(Congruence a, Congruence b) {
  const i128 gap = static_cast<i128>(a.residue) - b.residue;
  if (!fits_i64(gap)) return {};
  return residue_class(gcd(gcd(a.modulus, b.modulus), static_cast<i64>(gap)), a.residue);
}

/// The `x` for which `factor * x` and `target` differ by a multiple of a positive modulus; anything where none does.
constexpr Congruence solve_congruence(i64 factor, i128 target, i64 modulus) {
  // Euclid's algorithm, keeping `weight * factor == rest` modulo the modulus.
  i64 rest = modulus;
  i64 next_rest = floor_remainder(factor, modulus);
  i128 weight = 0;
  i128 next_weight = 1;
  while (next_rest != 0) {
    const i128 newest_weight = weight - rest / next_rest * next_weight;
    const i64 newest_rest = rest % next_rest;
    weight = next_weight;
    rest = next_rest;
    next_weight = newest_weight;
    next_rest = newest_rest;
  }
  if (target % rest != 0) return {};
  return residue_class(modulus / rest, target % modulus / rest * weight);
}

/// A class that holds whatever is in both.
constexpr Congruence congruence_intersection(Congruence a, Congruence b) {
  if (a.modulus == 0 || b.modulus == 1) return a;
  if (b.modulus == 0 || a.modulus == 1) return b;
  const Congruence steps = solve_congruence(a.modulus, b.residue - a.residue, b.modulus);
  const i128 modulus = static_cast<i128>(a.modulus) * steps.modulus;
  return fits_i64(modulus) ? residue_class(modulus, static_cast<i128>(a.modulus) * steps.residue + a.residue) : a;
}

/// Moves each end inward to the nearest member of the class.
constexpr Interval align(Interval range, Congruence step) {
  if (step.modulus == 1) return range;
  if (step.modulus == 0) return intersection(range, {step.residue, step.residue});
  const i128 residue = step.residue;
  if (range.low != i64_min) range.low = saturate(range.low + floor_remainder<i128>(residue - range.low, step.modulus));
  if (range.high != i64_max) {
    range.high = saturate(range.high - floor_remainder<i128>(range.high - residue, step.modulus));
  }
  return range;
}

}  // namespace symshape::detail
