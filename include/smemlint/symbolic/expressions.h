#pragma once

#include "smemlint/program/arithmetic.h"
#include "smemlint/symbolic/condition.h"
#include "smemlint/symbolic/launch.h"

#include <functional>
#include <span>

namespace smemlint::symbolic {

/// The value of one expression, given those of its operands in `results`.
[[gnu::always_inline]] inline int64_t evaluate(const Expr &expr, std::span<const int64_t> results,
                                               std::span<const int64_t> values) {
  if (expr.kind != Expr::Kind::Apply) {
    return expr.kind == Expr::Kind::Constant ? expr.value : values[expr.value];
  }
  const auto [a, b, c] = expr.operands;
  if (expr.op == program::Op::Select) {
    return results[results[a] != 0 ? b : c];
  }
  return static_cast<int64_t>(
      program::applyInteger(expr.op, 64, results[a], b == kNoExpr ? 0 : results[b]));
}

/// The value of every expression of a launch.
std::vector<int64_t> evaluateAll(const Launch &launch, std::span<const int64_t> values);

/// For each unknown, whether one of `roots` depends on it. kNoExpr among them is ignored.
std::vector<bool> unknownsOf(const Launch &launch, std::span<const ExprId> roots);

/// As above, but only through the side of each Select that `results` takes, and through its
/// condition if `conditions` is set.
std::vector<bool> unknownsInUse(const Launch &launch, std::span<const ExprId> roots,
                                std::span<const int64_t> results, bool conditions);

/// Whether the input is one of the launch's unknowns, and one of `roots` depends on it.
bool feeds(const Input &input, const Launch &launch, std::span<const ExprId> roots);
inline bool feedsDynamicBytes(const Input &input, const Launch &launch) {
  return feeds(input, launch, {&launch.dynamicBytes, 1});
}

bool isConstant(const Launch &launch, std::span<const ExprId> roots);
bool overlap(const std::vector<bool> &a, const std::vector<bool> &b);

/// Whether the launch's opt-in is to a size that nothing here determines.
bool hasOpaqueOptIn(const Launch &launch);
/// As Scenario::optInBytes, from the values of all expressions.
std::optional<uint64_t> optInOf(const Launch &launch, std::span<const int64_t> results);

std::vector<ExprId> argumentValues(const Launch &launch);
/// The parameter, the offset and the value of each wanted argument, to compare launches by.
std::vector<std::array<int64_t, 3>>
evaluateArguments(const Launch &launch, std::span<const int64_t> results,
                  const std::function<bool(const Argument &)> &wanted = nullptr);
/// All that the kernel can see of the host: its arguments, its grid and block, and its bytes.
std::vector<ExprId> visibleValues(const Launch &launch);

ExprId addConstant(Launch &launch, int64_t value);
ExprId addUnknown(Launch &launch, Unknown unknown);

/// In C's syntax, with deep operands left out.
std::string spell(const Launch &launch, ExprId id);

} // namespace smemlint::symbolic
