#include "smemlint/symbolic/expressions.h"

#include "smemlint/program/arithmetic.h"

#include <algorithm>
#include <map>
#include <string_view>

namespace smemlint::symbolic {
namespace {

using program::Op;

constexpr unsigned kSpelledDepth = 5;

std::string_view symbolOf(Op op) {
  static const std::map<Op, std::string_view> kSymbols{{Op::Add, "+"},
                                                       {Op::Sub, "-"},
                                                       {Op::Mul, "*"},
                                                       {Op::UDiv, "/"},
                                                       {Op::SDiv, "/"},
                                                       {Op::URem, "%"},
                                                       {Op::SRem, "%"},
                                                       {Op::And, "&"},
                                                       {Op::Or, "|"},
                                                       {Op::Xor, "^"},
                                                       {Op::Shl, "<<"},
                                                       {Op::LShr, ">>"},
                                                       {Op::AShr, ">>"},
                                                       {Op::Eq, "=="},
                                                       {Op::Ne, "!="},
                                                       {Op::ULt, "<"},
                                                       {Op::SLt, "<"},
                                                       {Op::ULe, "<="},
                                                       {Op::SLe, "<="},
                                                       {Op::UMin, "min"},
                                                       {Op::SMin, "min"},
                                                       {Op::UMax, "max"},
                                                       {Op::SMax, "max"},
                                                       {Op::PopCount, "popcount"},
                                                       {Op::LeadingZeros, "clz"},
                                                       {Op::TrailingZeros, "ctz"}};
  const auto found = kSymbols.find(op);
  return found == kSymbols.end() ? "op" : found->second;
}

std::string spellAt(const Launch &launch, ExprId id, unsigned depth, bool nested) {
  const Expr &expr = launch.expressions[id];
  if (expr.kind == Expr::Kind::Constant) {
    return std::to_string(expr.value);
  }
  if (expr.kind == Expr::Kind::Unknown) {
    return launch.unknowns[expr.value].name;
  }
  if (depth == kSpelledDepth) {
    return "...";
  }
  const auto operand = [&](unsigned index, bool parenthesised) {
    return spellAt(launch, expr.operands[index], depth + 1, parenthesised);
  };
  const std::string symbol(symbolOf(expr.op));
  if (expr.operands[1] == kNoExpr) {
    return symbol + "(" + operand(0, false) + ")";
  }
  if (expr.op >= Op::UMin && expr.op <= Op::SMax) {
    return symbol + "(" + operand(0, false) + ", " + operand(1, false) + ")";
  }
  const std::string text =
      expr.op == Op::Select
          ? operand(0, false) + " ? " + operand(1, true) + " : " + operand(2, true)
          : operand(0, true) + " " + symbol + " " + operand(1, true);
  return nested ? "(" + text + ")" : text;
}

} // namespace

std::vector<int64_t> evaluateAll(const Launch &launch, std::span<const int64_t> values) {
  std::vector<int64_t> results(launch.expressions.size());
  for (size_t id = 0; id < results.size(); ++id) {
    results[id] = evaluate(launch.expressions[id], results, values);
  }
  return results;
}

std::vector<bool> unknownsOf(const Launch &launch, std::span<const ExprId> roots) {
  return unknownsInUse(launch, roots, {}, true);
}

std::vector<bool> unknownsInUse(const Launch &launch, std::span<const ExprId> roots,
                                std::span<const int64_t> results, bool conditions) {
  std::vector<bool> found(launch.unknowns.size());
  std::vector<bool> seen(launch.expressions.size());
  std::vector<ExprId> pending(roots.begin(), roots.end());
  while (!pending.empty()) {
    const ExprId id = pending.back();
    pending.pop_back();
    if (id == kNoExpr || seen[id]) {
      continue;
    }
    seen[id] = true;
    const Expr &expr = launch.expressions[id];
    if (expr.kind == Expr::Kind::Unknown) {
      found[expr.value] = true;
    }
    const auto [a, b, c] = expr.operands;
    if (expr.op == Op::Select && !results.empty()) {
      pending.insert(pending.end(), {conditions ? a : kNoExpr, results[a] != 0 ? b : c});
    } else {
      pending.insert(pending.end(), {a, b, c});
    }
  }
  return found;
}

bool feeds(const Input &input, const Launch &launch, std::span<const ExprId> roots) {
  return input.kind == Input::Kind::HostUnknown && unknownsOf(launch, roots)[input.slot.first];
}

bool isConstant(const Launch &launch, std::span<const ExprId> roots) {
  const std::vector<bool> used = unknownsOf(launch, roots);
  return !overlap(used, used);
}

bool overlap(const std::vector<bool> &a, const std::vector<bool> &b) {
  for (size_t index = 0; index < std::min(a.size(), b.size()); ++index) {
    if (a[index] && b[index]) {
      return true;
    }
  }
  return false;
}

bool hasOpaqueOptIn(const Launch &launch) {
  std::vector<bool> unrelated = unknownsOf(launch, {&launch.dynamicBytes, 1});
  for (size_t index = 0; index < unrelated.size(); ++index) {
    unrelated[index] =
        !unrelated[index] && launch.unknowns[index].origin == Unknown::Origin::Opaque;
  }
  return overlap(unrelated, unknownsOf(launch, {&launch.optInBytes, 1}));
}

std::optional<uint64_t> optInOf(const Launch &launch, std::span<const int64_t> results) {
  if (launch.optInBytes == kNoExpr) {
    return std::nullopt;
  }
  if (hasOpaqueOptIn(launch)) {
    return UINT64_MAX;
  }
  const int64_t bytes = results[launch.optInBytes];
  return bytes < 0 ? std::nullopt : std::optional<uint64_t>(bytes);
}

std::vector<ExprId> argumentValues(const Launch &launch) {
  std::vector<ExprId> values;
  values.reserve(launch.arguments.size());
  for (const Argument &argument : launch.arguments) {
    values.push_back(argument.value);
  }
  return values;
}

std::vector<std::array<int64_t, 3>>
evaluateArguments(const Launch &launch, std::span<const int64_t> results,
                  const std::function<bool(const Argument &)> &wanted) {
  std::vector<std::array<int64_t, 3>> values;
  for (const Argument &argument : launch.arguments) {
    if (argument.value != kNoExpr && (!wanted || wanted(argument))) {
      values.push_back({argument.parameter, argument.offset, results[argument.value]});
    }
  }
  return values;
}

std::vector<ExprId> visibleValues(const Launch &launch) {
  std::vector<ExprId> values = argumentValues(launch);
  for (const auto &shape : {launch.grid, launch.block}) {
    values.insert(values.end(), shape.begin(), shape.end());
  }
  values.push_back(launch.dynamicBytes);
  return values;
}

ExprId addConstant(Launch &launch, int64_t value) {
  launch.expressions.push_back({.value = value});
  return launch.expressions.size() - 1;
}

ExprId addUnknown(Launch &launch, Unknown unknown) {
  launch.expressions.push_back(
      {.kind = Expr::Kind::Unknown, .value = static_cast<int64_t>(launch.unknowns.size())});
  launch.unknowns.push_back(std::move(unknown));
  return launch.expressions.size() - 1;
}

std::string spell(const Launch &launch, ExprId id) { return spellAt(launch, id, 0, false); }

} // namespace smemlint::symbolic
