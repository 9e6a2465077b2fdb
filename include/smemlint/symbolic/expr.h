#pragma once

#include "smemlint/program/operations.h"

#include <array>
#include <cstdint>

namespace smemlint::symbolic {

/// An index into a list of expressions, in which operands come before their users.
using ExprId = uint32_t;
inline constexpr ExprId kNoExpr = UINT32_MAX;

/// One node of the expression language that host code, runs and proofs all speak. It means what the
/// program's operation of that name and width means. Host code is 64 bits wide throughout.
struct Expr {
  enum class Kind : uint8_t {
    Constant,
    Unknown,
    Apply,
    Call, ///< Of a function about which nothing is known but its range.
  };
  Kind kind = Kind::Constant;
  program::Op op = program::Op::Move; ///< Any of Add to Select.
  int64_t value = 0; ///< The constant, sign-extended; or the index of the unknown or the function.
  std::array<ExprId, 3> operands{kNoExpr, kNoExpr, kNoExpr};
  uint8_t width = 64; ///< As in Instruction.
  uint8_t sourceWidth = 64;

  bool operator==(const Expr &) const = default;
};

} // namespace smemlint::symbolic
