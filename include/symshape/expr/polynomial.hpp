// Normal form of sums and products.
#pragma once

#include <symshape/expr/node.hpp>

namespace symshape::detail {

/// Two sums whose product would have more terms stay unexpanded, as factors.
inline constexpr std::size_t max_expanded_terms = 256;

/// The terms are in order, distinct and not zero.
constexpr Dim from_terms(Dims&& terms) {
  if (terms.size() > 1) return make_node(Kind::add, static_cast<Dims&&>(terms));
  if (terms.empty()) return {};
  return static_cast<Dim&&>(terms[0]);
}

/// The factors are in order and have scale 1.
constexpr Dim from_factors(Dims&& factors, i64 scale) {
  if (factors.empty()) return scale;
  if (factors.size() == 1) return share(node_of(factors[0]), scale);
  Dim product = make_node(Kind::mul, static_cast<Dims&&>(factors));
  if (!is_invalid(product)) term_of(product).scale = scale;
  return product;
}

/// `add_scaled` of two valid Dims, term by term.
[[gnu::noinline]] constexpr Dim merge_terms(const Dim& a, const Dim& b, i64 factor) {
  const Terms x(a);
  const Terms y(b);
  if (node_of(b) == nullptr && x.count == 2 && node_of(x.first[1]) == nullptr &&
      static_cast<i128>(scale_of(b)) * factor + scale_of(x.first[1]) == 0)
    return x.first[0];
  Dims terms(x.count + y.count);
  Dim* next = terms.begin();
  for (std::size_t i = 0, j = 0; i < x.count || j < y.count;) {
    const int order = i == x.count   ? 1
                      : j == y.count ? -1
                                     : compare_monomials(node_of(x.first[i]), node_of(y.first[j]));
    if (order < 0) {
      *next++ = x.first[i++];
      continue;
    }
    const i128 scale = static_cast<i128>(scale_of(y.first[j])) * factor + (order == 0 ? scale_of(x.first[i++]) : 0);
    if (!fits_i64(scale)) return invalid(Defect::overflow);
    if (scale != 0) {
      *next = y.first[j];
      term_of(*next++).scale = static_cast<i64>(scale);
    }
    ++j;
  }
  while (terms.end() != next) terms.pop_back();
  return from_terms(static_cast<Dims&&>(terms));
}

/// `a + factor * b`.
[[gnu::noinline]] constexpr Dim add_scaled(const Dim& a, const Dim& b, i64 factor) {
  if (node_of(a) == node_of(b) && (node_of(a) == nullptr || node_of(a)->kind != Kind::add)) {
    if (is_invalid(a)) return a;
    const i128 scale = static_cast<i128>(scale_of(b)) * factor + scale_of(a);
    if (!fits_i64(scale)) return invalid(Defect::overflow);
    return share(node_of(a), static_cast<i64>(scale));
  }
  if (is_invalid(a)) return a;
  if (is_invalid(b)) return b;
  if (scale_of(b) == 0 || factor == 0) return a;
  if (scale_of(a) == 0 && factor == 1) return b;
  return merge_terms(a, b, factor);
}

constexpr Dim scaled(const Dim& dim, i64 factor) {
  if (factor == 1 || is_invalid(dim)) return dim;
  if (node_of(dim) != nullptr && node_of(dim)->kind == Kind::add) return add_scaled(Dim(), dim, factor);
  i64 scale = 0;
  if (mul_overflows(scale_of(dim), factor, scale)) return invalid(Defect::overflow);
  return share(node_of(dim), scale);
}

/// Adds by halves, so that many distinct terms cost n log n.
constexpr Dim sum_of(const Dim* first, std::size_t count) {
  if (count == 0) return {};
  if (count == 1) return *first;
  return add_scaled(sum_of(first, count / 2), sum_of(first + count / 2, count - count / 2), 1);
}

/// Each operand is one term, or a sum that is to stay a factor.
constexpr Dim multiply_terms(const Dim& a, const Dim& b) {
  i64 scale = 0;
  if (mul_overflows(scale_of(a), scale_of(b), scale)) return invalid(Defect::overflow);
  if (node_of(a) == nullptr || node_of(b) == nullptr)
    return share(node_of(a) != nullptr ? node_of(a) : node_of(b), scale);
  const std::size_t left = degree_of(node_of(a));
  const std::size_t right = degree_of(node_of(b));
  Dims factors(left + right);
  for (std::size_t i = 0, j = 0, k = 0; k < left + right; ++k) {
    const bool from_left =
        j == right || (i < left && compare_factors(factor_of(node_of(a), i), factor_of(node_of(b), j)) <= 0);
    factors[k] = share(from_left ? factor_of(node_of(a), i++) : factor_of(node_of(b), j++));
  }
  return from_factors(static_cast<Dims&&>(factors), scale);
}

/// Sums sort first among factors.
constexpr bool has_sum_factor(const Node* node) {
  return node != nullptr && node->kind == Kind::mul && node_of(node->operands[0])->kind == Kind::add;
}

constexpr Dim multiply(const Dim& a, const Dim& b) {
  if (node_of(a) == nullptr) return scaled(b, scale_of(a));
  if (node_of(b) == nullptr) return scaled(a, scale_of(b));
  if (node_of(a)->kind == Kind::invalid) return a;
  if (node_of(b)->kind == Kind::invalid) return b;
  if (node_of(a)->kind != Kind::add && node_of(b)->kind != Kind::add) return multiply_terms(a, b);
  const Terms x(a);
  const Terms y(b);
  const bool too_many = x.count > 1 && y.count > 1 && x.count * y.count > max_expanded_terms;
  if (too_many || has_sum_factor(node_of(a)) || has_sum_factor(node_of(b))) return multiply_terms(a, b);
  if (x.count > y.count) return multiply(b, a);
  Dim sum;
  for (const Dim& term : x) {
    Dims row(y.count);
    for (std::size_t j = 0; j < y.count; ++j) {
      row[j] = multiply_terms(term, y.first[j]);
      if (is_invalid(row[j])) return row[j];
    }
    sum = add_scaled(sum, from_terms(static_cast<Dims&&>(row)), 1);
  }
  return sum;
}

/// Sets `quotient` where one term is a whole multiple of another, by its coefficient and factors alone.
constexpr bool divide_term(const Dim& term, const Dim& divisor, Dim& quotient) {
  if (floor_remainder(scale_of(term), scale_of(divisor)) != 0 || (scale_of(term) == i64_min && scale_of(divisor) == -1))
    return false;
  const i64 scale = scale_of(term) / scale_of(divisor);
  if (node_of(divisor) == nullptr || same_node(node_of(term), node_of(divisor))) {
    quotient = share(node_of(divisor) == nullptr ? node_of(term) : nullptr, scale);
    return true;
  }
  const std::size_t have = degree_of(node_of(term));
  const std::size_t wanted = degree_of(node_of(divisor));
  if (wanted >= have || has_sum_factor(node_of(divisor))) return false;
  Dims rest;
  rest.reserve(have);
  std::size_t matched = 0;
  for (const Dim& factor : node_of(term)->operands) {
    if (matched < wanted && same_node(node_of(factor), factor_of(node_of(divisor), matched))) {
      ++matched;
    } else {
      rest.push_back(factor);
    }
  }
  if (matched < wanted) return false;
  quotient = from_factors(static_cast<Dims&&>(rest), scale);
  return true;
}

/// Sets `quotient` where `dim == quotient * divisor` as polynomials. Both are valid, and the divisor is not 0.
constexpr bool divide_exactly(const Dim& dim, const Dim& divisor, Dim& quotient) {
  if (dim == divisor) {
    quotient = 1;
    return true;
  }
  const Terms divisor_terms(divisor);
  Dim sum;
  Dim rest = dim;
  for (std::size_t step = 0; scale_of(rest) != 0; ++step) {
    Dim part;
    if (step == max_expanded_terms || !divide_term(*Terms(rest).first, *divisor_terms.first, part)) return false;
    rest = add_scaled(rest, multiply(part, divisor), -1);
    sum = add_scaled(sum, part, 1);
    if (is_invalid(rest) || is_invalid(sum)) return false;
  }
  quotient = static_cast<Dim&&>(sum);
  return true;
}

/// The largest term, with a positive coefficient, that divides both terms. Zero is divided by everything.
constexpr Dim common_factor(const Dim& a, const Dim& b) {
  const i64 scale = gcd(scale_of(a), scale_of(b));
  Node* const left = scale_of(a) == 0 ? node_of(b) : node_of(a);
  Node* const right = scale_of(b) == 0 ? node_of(a) : node_of(b);
  Dims factors;
  for (std::size_t i = 0, j = 0; i < degree_of(left) && j < degree_of(right);) {
    Node* const factor = factor_of(left, i);
    const int order = compare_factors(factor, factor_of(right, j));
    if (order == 0 && factor->kind != Kind::add) factors.push_back(share(factor));
    i += order <= 0 ? 1 : 0;
    j += order >= 0 ? 1 : 0;
  }
  return from_factors(static_cast<Dims&&>(factors), scale);
}

/// The largest term that divides every term of a valid Dim; 0 for 0.
constexpr Dim content_of(const Dim& dim) {
  Dim content;
  for (const Dim& term : Terms(dim)) content = common_factor(content, term);
  return content;
}

}  // namespace symshape::detail
