#include "smemlint/program/floats.h"

#include "smemlint/program/arithmetic.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace smemlint::program {

namespace {

uint64_t saturate(double number, unsigned width, bool isSigned) {
  if (std::isnan(number)) {
    return 0;
  }
  const double top = std::ldexp(1.0, static_cast<int>(std::min(isSigned ? width - 1 : width, 62U)));
  const double clamped = std::clamp(number, isSigned ? -top : 0.0, top - 1);
  return static_cast<uint64_t>(static_cast<int64_t>(clamped)) & maskOf(width);
}

double calculate(Op op, double x, double y) {
  switch (op) {
  case Op::FAdd:
    return x + y;
  case Op::FSub:
    return x - y;
  case Op::FMul:
    return x * y;
  case Op::FDiv:
    return x / y;
  case Op::FMin:
    return std::fmin(x, y);
  case Op::FMax:
    return std::fmax(x, y);
  case Op::FPow:
    return std::pow(x, y);
  case Op::FAbs:
    return std::fabs(x);
  case Op::FFloor:
    return std::floor(x);
  case Op::FCeil:
    return std::ceil(x);
  case Op::FRound:
    return std::nearbyint(x);
  case Op::FSqrt:
    return std::sqrt(x);
  case Op::FLog:
    return std::log(x);
  case Op::FLog2:
    return std::log2(x);
  default:
    return std::exp2(x);
  }
}

} // namespace

double toDouble(uint64_t bits, unsigned width) {
  return width == 64 ? std::bit_cast<double>(bits)
                     : std::bit_cast<float>(static_cast<uint32_t>(bits));
}

uint64_t fromDouble(double number, unsigned width) {
  return width == 64 ? std::bit_cast<uint64_t>(number)
                     : std::bit_cast<uint32_t>(static_cast<float>(number));
}

uint64_t applyFloat(Op op, unsigned width, unsigned sourceWidth, uint64_t a, uint64_t b) {
  switch (op) {
  case Op::FEq:
    return toDouble(a, width) == toDouble(b, width);
  case Op::FLt:
    return toDouble(a, width) < toDouble(b, width);
  case Op::FLe:
    return toDouble(a, width) <= toDouble(b, width);
  case Op::SIToFP:
    return fromDouble(static_cast<double>(signExtend(a, sourceWidth)), width);
  case Op::UIToFP:
    return fromDouble(static_cast<double>(a), width);
  case Op::FPToSI:
    return saturate(toDouble(a, sourceWidth), width, true);
  case Op::FPToUI:
    return saturate(toDouble(a, sourceWidth), width, false);
  case Op::FPResize:
    return fromDouble(toDouble(a, sourceWidth), width);
  default:
    return fromDouble(calculate(op, toDouble(a, width), toDouble(b, width)), width);
  }
}

} // namespace smemlint::program
