#pragma once

#include "smemlint/support/dim3.h"
#include "smemlint/support/limit.h"
#include "smemlint/symbolic/expr.h"

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace smemlint::symbolic {

/// A host value that is known only at run time.
struct Unknown {
  enum class Origin : uint8_t {
    Input,  ///< The program is given it: a parameter, an option, the size of a container.
    Opaque, ///< Code that could not be followed computes it, so not every value may occur.
    Device, ///< The runtime chooses it, and may choose any value in its range.
  };
  std::string name; ///< As the user spells it.
  int64_t min = 0;
  int64_t max = INT32_MAX;
  Origin origin = Origin::Input;
};

/// One scalar of a kernel argument. The engine chooses those that a launch does not list.
struct Argument {
  uint32_t parameter = 0;
  uint32_t offset = 0;
  uint32_t bytes = 0;
  ExprId value = kNoExpr; ///< A float is a constant's bits. A pointer is 0 if null, else 1.
  bool pointer = false;
};

/// One scalar that the host has stored in a `__constant__` or `__device__` variable.
struct Variable {
  std::string symbol;
  uint32_t offset = 0;
  uint32_t bytes = 0;
  ExprId value = kNoExpr; ///< As in Argument.
  bool pointer = false;
};

/// A `CUtensorMap` among the arguments.
struct TensorMap {
  uint32_t parameter = 0;
  uint32_t offset = 0;
  ExprId boxBytes = kNoExpr; ///< What one copy moves.
};

/// The text of an expression, for messages and fixes.
struct Spelling {
  std::string text;
  SourceLocation begin; ///< Unset inside a macro.
  SourceLocation end;   ///< One past the last character.
};

/// One way in which the host launches a kernel.
struct Launch {
  SourceLocation location;             ///< Unset where no launch is in sight.
  std::vector<SourceLocation> callers; ///< The innermost first.
  std::vector<Expr> expressions;
  std::vector<Unknown> unknowns;
  std::vector<ExprId> guards; ///< All are non-zero when the launch happens.
  std::array<ExprId, 3> grid{kNoExpr, kNoExpr, kNoExpr};
  std::array<ExprId, 3> block{kNoExpr, kNoExpr, kNoExpr};
  std::array<ExprId, 3> cluster{kNoExpr, kNoExpr, kNoExpr};
  ExprId dynamicBytes = kNoExpr;
  ExprId optInBytes = kNoExpr; ///< From cudaFuncSetAttribute, if it is called for this kernel.
  std::vector<Argument> arguments;
  std::vector<Variable> variables;
  std::vector<TensorMap> tensorMaps;
  std::map<ExprId, SourceLocation> guardPlaces; ///< Where each guard is written, if known.
  /// What was left out of the kernel's launches. With any, the kernel is partial and not proved.
  std::vector<Limit> limits;
  bool stated = false; ///< The user gave it, where the others are read from host code.
  /// Set if the host makes it only on other GPUs than the analysed one: the one that it must fit.
  std::string architecture;
  Spelling blockSpelling;
  Spelling bytesSpelling; ///< Empty where the launch leaves the size out.
  bool reached = true;    ///< False if no path that the host code was seen to take leads here.

  [[nodiscard]] std::string architectureOr(std::string_view analysed) const {
    return architecture.empty() ? std::string(analysed) : architecture;
  }
};

} // namespace smemlint::symbolic
