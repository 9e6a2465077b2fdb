#include "smemlint/symbolic/z3_ops.h"

namespace smemlint::symbolic {

using program::Op;

namespace {

z3::expr countBits(Op op, const z3::expr &a) {
  const unsigned width = a.get_sort().bv_size();
  z3::context &context = a.ctx();
  z3::expr result = context.bv_val(op == Op::PopCount || op == Op::BitReverse ? 0 : width, width);
  for (unsigned step = 0; step < width; ++step) {
    const unsigned position = op == Op::TrailingZeros ? width - 1 - step : step;
    const z3::expr bit = z3::zext(a.extract(position, position), width - 1);
    if (op == Op::PopCount) {
      result = result + bit;
    } else if (op == Op::BitReverse) {
      result = z3::shl(result, 1) | bit;
    } else {
      result = z3::ite(bit == 0, result, context.bv_val(width - 1 - step, width));
    }
  }
  return result;
}

} // namespace

z3::expr toZ3(Op op, const z3::expr &a, const z3::expr &b) {
  const unsigned width = a.get_sort().bv_size();
  const z3::expr zero = a.ctx().bv_val(0, width);
  const auto asNumber = [&](const z3::expr &test) {
    return z3::ite(test, a.ctx().bv_val(1, width), zero);
  };
  const auto unlessByZero = [&](const z3::expr &value) { return z3::ite(b == zero, zero, value); };
  switch (op) {
  case Op::Add:
    return a + b;
  case Op::Sub:
    return a - b;
  case Op::Mul:
    return a * b;
  case Op::UDiv:
    return unlessByZero(z3::udiv(a, b));
  case Op::SDiv:
    return unlessByZero(a / b);
  case Op::URem:
    return unlessByZero(z3::urem(a, b));
  case Op::SRem:
    return unlessByZero(z3::srem(a, b));
  case Op::And:
    return a & b;
  case Op::Or:
    return a | b;
  case Op::Xor:
    return a ^ b;
  case Op::Shl:
    return z3::shl(a, b);
  case Op::LShr:
    return z3::lshr(a, b);
  case Op::AShr:
    return z3::ashr(a, b);
  case Op::UMin:
    return z3::ite(z3::ult(a, b), a, b);
  case Op::UMax:
    return z3::ite(z3::ult(a, b), b, a);
  case Op::SMin:
    return z3::ite(a < b, a, b);
  case Op::SMax:
    return z3::ite(a < b, b, a);
  case Op::UMulHigh:
    return (z3::zext(a, width) * z3::zext(b, width)).extract(2 * width - 1, width);
  case Op::SMulHigh:
    return (z3::sext(a, width) * z3::sext(b, width)).extract(2 * width - 1, width);
  case Op::Eq:
    return asNumber(a == b);
  case Op::Ne:
    return asNumber(a != b);
  case Op::ULt:
    return asNumber(z3::ult(a, b));
  case Op::ULe:
    return asNumber(z3::ule(a, b));
  case Op::SLt:
    return asNumber(a < b);
  case Op::SLe:
    return asNumber(a <= b);
  case Op::PopCount:
  case Op::LeadingZeros:
  case Op::TrailingZeros:
  case Op::BitReverse:
    return countBits(op, a);
  default:
    return a;
  }
}

} // namespace smemlint::symbolic
