#pragma once

#include "smemlint/kernel/operations.h"

#include <cstdint>

namespace smemlint::engine {

constexpr bool isFloatOp(kernel::Op op) {
  return op >= kernel::Op::FAdd && op <= kernel::Op::FPResize;
}
constexpr bool isFloatComparison(kernel::Op op) {
  return op >= kernel::Op::FEq && op <= kernel::Op::FLe;
}

double toDouble(uint64_t bits, unsigned width);
uint64_t fromDouble(double number, unsigned width);
uint64_t applyFloat(kernel::Op op, unsigned width, unsigned sourceWidth, uint64_t a, uint64_t b);

} // namespace smemlint::engine
