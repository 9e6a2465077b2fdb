#pragma once

#include "smemlint/program/operations.h"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace smemlint::program {

constexpr uint64_t maskOf(unsigned width) { return ~uint64_t{0} >> (64 - width); }

constexpr int64_t signExtend(uint64_t bits, unsigned width) {
  return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

constexpr bool isDivision(Op op) { return op >= Op::UDiv && op <= Op::SRem; }
constexpr bool isIntegerComparison(Op op) { return op >= Op::Eq && op <= Op::SLe; }

/// The result of any operation from Add to Move on zero-extended values. It is total, as the
/// hardware is: a division by zero gives 0, and a long shift shifts everything out.
[[gnu::always_inline]] constexpr uint64_t applyInteger(Op op, unsigned width, uint64_t a,
                                                       uint64_t b) {
  const uint64_t mask = maskOf(width);
  const int64_t signedA = signExtend(a, width);
  const int64_t signedB = signExtend(b, width);
  switch (op) {
  case Op::Add:
    return (a + b) & mask;
  case Op::Sub:
    return (a - b) & mask;
  case Op::Mul:
    return (a * b) & mask;
  case Op::UDiv:
    return b == 0 ? 0 : a / b;
  case Op::URem:
    return b == 0 ? 0 : a % b;
  case Op::SDiv:
    if (signedB == -1) {
      return (0 - a) & mask;
    }
    return signedB == 0 ? 0 : static_cast<uint64_t>(signedA / signedB) & mask;
  case Op::SRem:
    return signedB == 0 || signedB == -1 ? 0 : static_cast<uint64_t>(signedA % signedB) & mask;
  case Op::And:
    return a & b;
  case Op::Or:
    return a | b;
  case Op::Xor:
    return a ^ b;
  case Op::Shl:
    return b >= width ? 0 : (a << b) & mask;
  case Op::LShr:
    return b >= width ? 0 : a >> b;
  case Op::AShr:
    return static_cast<uint64_t>(signedA >> std::min<uint64_t>(b, 63)) & mask;
  case Op::UMin:
    return std::min(a, b);
  case Op::UMax:
    return std::max(a, b);
  case Op::SMin:
    return signedA < signedB ? a : b;
  case Op::SMax:
    return signedA < signedB ? b : a;
  case Op::UMulHigh:
    return static_cast<uint64_t>(__uint128_t{a} * b >> width) & mask;
  case Op::SMulHigh:
    return static_cast<uint64_t>(__int128_t{signedA} * signedB >> width) & mask;
  case Op::Eq:
    return a == b;
  case Op::Ne:
    return a != b;
  case Op::ULt:
    return a < b;
  case Op::ULe:
    return a <= b;
  case Op::SLt:
    return signedA < signedB;
  case Op::SLe:
    return signedA <= signedB;
  case Op::PopCount:
    return std::popcount(a);
  case Op::LeadingZeros:
    return width - std::bit_width(a);
  case Op::TrailingZeros:
    return a == 0 ? width : std::countr_zero(a);
  case Op::BitReverse: {
    uint64_t reversed = 0;
    for (unsigned bit = 0; bit < width; ++bit) {
      reversed = reversed << 1U | (a >> bit & 1U);
    }
    return reversed;
  }
  default:
    return a;
  }
}

} // namespace smemlint::program
