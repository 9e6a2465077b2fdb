#pragma once

#include "smemlint/program/operations.h"

#include <cstdint>

namespace smemlint::program {

constexpr bool isFloatOp(Op op) { return op >= Op::FAdd && op <= Op::FPResize; }
constexpr bool isFloatComparison(Op op) { return op >= Op::FEq && op <= Op::FLe; }

double toDouble(uint64_t bits, unsigned width);
uint64_t fromDouble(double number, unsigned width);
uint64_t applyFloat(Op op, unsigned width, unsigned sourceWidth, uint64_t a, uint64_t b);

} // namespace smemlint::program
