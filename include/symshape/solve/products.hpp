// What can be said of products, where a solution of the rows gives them the wrong values.
#pragma once

#include <symshape/solve/relaxation.hpp>

namespace symshape::detail {

/// Finds further rows and case splits for the products of a relaxation that has just been solved.
class Products {
 public:
  constexpr explicit Products(Relaxation& relaxation) : relaxation_(relaxation), count_(relaxation.variables.size()) {
    for (std::size_t whole = 0; whole < count_; ++whole) {
      const Dim& product = relaxation.variables[whole];
      if (node_of(product)->kind != Kind::mul || has_sum_factor(node_of(product)) ||
          !relaxation.budget.spend(count_ * 12))
        continue;
      for (std::size_t left = 0; left < count_; ++left) {
        const Dim& factor = relaxation.variables[left];
        Dim rest;
        if (left == whole || (node_of(factor)->symbol_mask & ~node_of(product)->symbol_mask) != 0) continue;
        if (!divide_term(product, factor, rest) || node_of(rest) == nullptr || is_invalid(rest)) continue;
        splittings_.push_back({whole, left, relaxation.index_of(node_of(rest)), rest});
      }
    }
  }

  /// Multiplies two rows where every product in the result is a variable, and adds the result if the solution breaks
  /// it.
  constexpr bool add_broken_lemmas() {
    Vector<Side> sides;
    for (std::size_t i = 0; i < relaxation_.rows.size(); ++i) collect_sides(i, sides);
    const std::size_t before = relaxation_.rows.size();
    for (std::size_t i = 0; i < sides.size(); ++i) {
      for (std::size_t j = 0; j <= i && relaxation_.budget.spend(4 + splittings_.size()); ++j) {
        if (!is_broken(sides[i], sides[j])) continue;
        relaxation_.add_row(slack(sides[i]) * slack(sides[j]), {0, i64_max}, true);
        if (relaxation_.rows.size() >= before + max_lemmas) return true;
      }
    }
    return relaxation_.rows.size() != before;
  }

  /// Where `x*y` is a variable and a row ties `y` to others, makes their products with `x` variables too.
  constexpr bool add_neighbours() {
    for (const Splitting& splitting : splittings_) {
      const Dim multiplier = splitting.right_factor;
      if (splitting.right == count_) relaxation_.add_variable(node_of(multiplier));
      for (const Relaxation::Row& row : relaxation_.rows) {
        if (row.is_lemma || !relaxation_.budget.spend(8) || factor_in(row, splitting.left) == 0) continue;
        if (splitting.right != splitting.left && factor_in(row, splitting.right) != 0) continue;
        if (factor_in(row, splitting.whole) != 0) continue;
        for (std::size_t i = row.first; i < row.last && relaxation_.budget.spend(40); ++i) {
          const Dim product = multiply_terms(multiplier, relaxation_.variables[relaxation_.cells[i].variable]);
          if (is_invalid(product) || relaxation_.variables.size() >= count_ + max_neighbours) continue;
          relaxation_.add_variable(node_of(product));
        }
      }
    }
    return relaxation_.variables.size() != count_;
  }

  /// A difference `y - z` whose sign is worth knowing, since the solution has `x*y` and `x*z` in the wrong order.
  /// Gives 0 where every such difference has been tried.
  [[nodiscard]] constexpr Dim misordered(const Dims& tried) const {
    const Vector<i64>& values = relaxation_.values;
    for (const Splitting& xy : splittings_) {
      for (const Splitting* xz = splittings_.begin(); xz != &xy && xy.right != count_; ++xz) {
        if (!relaxation_.budget.spend(2) || xz->right != xy.right) continue;
        Dim gap = gap_to_try(xy, relaxation_.variables[xz->left], values[xz->left], values[xz->whole], tried);
        if (node_of(gap) != nullptr) return gap;
      }
    }
    return {};
  }

  /// The same where `z` is the constant 0 or 1.
  [[nodiscard]] constexpr Dim wrongly_signed(i64 z, const Dims& tried) const {
    for (const Splitting& xy : splittings_) {
      if (xy.right == count_) continue;
      Dim gap = gap_to_try(xy, z, z, z * relaxation_.values[xy.right], tried);
      if (node_of(gap) != nullptr) return gap;
    }
    return {};
  }

 private:
  static constexpr std::size_t max_lemmas = 6;
  static constexpr std::size_t max_neighbours = 8;

  /// Variable `whole` is `left` times `right`, which is `count_` where that factor is no variable.
  struct Splitting {
    std::size_t whole = 0;
    std::size_t left = 0;
    std::size_t right = 0;
    Dim right_factor;
  };

  /// One end of a row, as `sign * cells + constant >= 0`. `value` is that of `sign * cells` at the solution.
  struct Side {
    std::size_t row = 0;
    i64 sign = 1;
    i64 constant = 0;
    i128 value = 0;
  };

  /// Keeps the sums in `is_broken` within 128 bits.
  static constexpr bool is_small(i64 value) { return magnitude(value) < u64{1} << 36U; }
  static constexpr int sign(i64 a, i64 b) { return a < b ? -1 : a > b ? 1 : 0; }

  [[nodiscard]] constexpr Dim gap_to_try(const Splitting& xy, const Dim& z, i64 z_value, i64 xz_value,
                                         const Dims& tried) const {
    const Vector<i64>& values = relaxation_.values;
    if (sign(values[xy.whole], xz_value) == sign(values[xy.right], 0) * sign(values[xy.left], z_value)) return {};
    if (!relaxation_.budget.spend(40 + tried.size())) return {};
    Dim gap = relaxation_.variables[xy.left] - z;
    if (tried.contains(gap)) gap = relaxation_.variables[xy.right];
    if (tried.contains(gap)) gap = 0;
    return gap;
  }

  [[nodiscard]] constexpr i64 factor_in(const Relaxation::Row& row, std::size_t variable) const {
    for (std::size_t i = row.first; i < row.last; ++i) {
      if (relaxation_.cells[i].variable == variable) return relaxation_.cells[i].factor;
    }
    return 0;
  }

  /// Takes the rows whose variables are all factors of some product.
  constexpr void collect_sides(std::size_t index, Vector<Side>& sides) const {
    const Relaxation::Row& row = relaxation_.rows[index];
    if (row.is_lemma || row.first == row.last || !relaxation_.budget.spend(8 + splittings_.size())) return;
    i128 value = 0;
    for (std::size_t i = row.first; i < row.last; ++i) {
      const Relaxation::Cell cell = relaxation_.cells[i];
      const Splitting* splitting = splittings_.begin();
      while (splitting != splittings_.end() && splitting->left != cell.variable) ++splitting;
      if (splitting == splittings_.end() || !is_small(cell.factor)) return;
      if (!is_small(relaxation_.values[cell.variable])) return;
      value += i128{cell.factor} * relaxation_.values[cell.variable];
    }
    const Interval range = Relaxation::range_of_cells(row);
    if (is_small(range.low)) sides.push_back({index, 1, -range.low, value});
    if (is_small(range.high)) sides.push_back({index, -1, range.high, -value});
  }

  [[nodiscard]] constexpr Dim slack(const Side& side) const {
    const Dim& sum = relaxation_.rows[side.row].sum;
    return add_scaled(side.constant, sum - constant_term(sum), side.sign);
  }

  [[nodiscard]] constexpr bool is_broken(const Side& a, const Side& b) const {
    const Relaxation::Row& first = relaxation_.rows[a.row];
    const Relaxation::Row& second = relaxation_.rows[b.row];
    i128 value = a.value * b.constant + b.value * a.constant + i128{a.constant} * b.constant;
    std::size_t missing = (first.last - first.first) * (second.last - second.first);
    for (const Splitting& splitting : splittings_) {
      const i64 left = factor_in(first, splitting.left);
      const i64 right = left != 0 ? factor_in(second, splitting.right) : 0;
      if (right == 0 || !is_small(relaxation_.values[splitting.whole])) continue;
      value += i128{left} * right * relaxation_.values[splitting.whole] * a.sign * b.sign;
      --missing;
    }
    return missing == 0 && value < 0;
  }

  Relaxation& relaxation_;
  std::size_t count_;
  Vector<Splitting> splittings_;
};

}  // namespace symshape::detail
