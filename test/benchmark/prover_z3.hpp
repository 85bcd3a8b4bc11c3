// Formulas in Z3's terms, with Python's division and with definedness spelled out.
#pragma once

#include <z3++.h>

#include <string>

#include "solve/formula.hpp"

namespace symshape::test {

class Z3Problem {
 public:
  Z3Problem(z3::solver& solver, const Names& names) : context_(solver.ctx()), solver_(solver), symbols_(context_) {
    for (const std::string& name : names) {
      symbols_.push_back(context_.int_const(name.c_str()));
      if (name != "z") solver_.add(symbols_.back() >= 0);
    }
  }

  /// Where the claim is defined and has this truth value, reading `and` and `or` as Python does.
  z3::expr is(const Formula& claim, bool truth) {
    const Formula& left = claim.operands[0];
    const Formula& right = claim.operands[1];
    if (claim.op >= Op::both) {
      if (truth == (claim.op == Op::both)) return is(left, truth) && is(right, truth);
      return is(left, truth) || (is(left, !truth) && is(right, truth));
    }
    z3::expr defined = context_.bool_val(true);
    const z3::expr x = value(left, defined);
    const z3::expr holds = relation(claim.op, x, value(right, defined));
    return defined && (truth ? holds : !holds);
  }

  /// Adds to `defined` what the expression needs in order to have a value.
  z3::expr value(const Formula& formula, z3::expr& defined) {
    if (formula.op == Op::number) return context_.int_val(formula.number);
    if (formula.op == Op::symbol) return symbols_[static_cast<int>(formula.number)];
    const z3::expr x = value(formula.operands[0], defined);
    const z3::expr y = value(formula.operands[1], defined);
    if (formula.op == Op::divide || formula.op == Op::modulo) defined = defined && y != 0;
    if (formula.op == Op::broadcast) defined = defined && relation(Op::broadcastable, x, y);
    const bool by_positive = formula.operands[1].op == Op::number && formula.operands[1].number > 0;
    switch (formula.op) {
      case Op::add: return x + y;
      case Op::subtract: return x - y;
      case Op::multiply: return x * y;
      case Op::divide: return by_positive ? x / y : z3::ite(y > 0, x / y, -x / -y);
      case Op::modulo: return by_positive ? z3::mod(x, y) : z3::ite(y > 0, z3::mod(x, y), -z3::mod(-x, -y));
      case Op::min: return z3::ite(x < y, x, y);
      case Op::max: return z3::ite(x > y, x, y);
      default: return z3::ite(x == 1, y, x);
    }
  }

 private:
  static z3::expr relation(Op op, const z3::expr& x, const z3::expr& y) {
    switch (op) {
      case Op::eq: return x == y;
      case Op::ne: return x != y;
      case Op::lt: return x < y;
      case Op::le: return x <= y;
      case Op::gt: return x > y;
      case Op::ge: return x >= y;
      case Op::divisible: return z3::ite(y == 0, x == 0, z3::mod(x, y) == 0);
      default: return x == y || x == 1 || y == 1;
    }
  }

  z3::context& context_;
  z3::solver& solver_;
  z3::expr_vector symbols_;
};

}  // namespace symshape::test
