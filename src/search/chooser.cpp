#include "search/chooser.h"

#include "smemlint/program/floats.h"
#include "smemlint/support/dim3.h"

#include <algorithm>
#include <cmath>

namespace smemlint::search {

using program::Op;

void Chooser::collect(const Value &value, bool isFloat, uint64_t divisor) {
  const Term &term = terms_[value.term];
  if (value.term == 0 && value.bits != 0) {
    constants_.push_back(value.bits);
  }
  if (term.known) {
    return;
  }
  if (term.leaf) {
    const auto known = std::ranges::find(leaves_, value.term, &OpenLeaf::term);
    if (known == leaves_.end()) {
      leaves_.push_back({value.term, isFloat && term.width >= 32, divisor});
    } else {
      known->divisor = std::max(known->divisor, divisor);
    }
    return;
  }
  const Op op = term.operation.op;
  if (program::isIntegerComparison(op) || isFloatComparison(op)) {
    comparisons_.push_back(value.term);
    isFloat = isFloatComparison(op);
  }
  if (const Value &by = term.operands[1];
      (op == Op::LShr || op == Op::AShr) && by.term == 0 && by.bits < term.width) {
    shifts_.push_back(by.bits);
  }
  constexpr uint64_t kLargestDivisor = 1024;
  if (const Value &by = term.operands[1]; (op == Op::UDiv || op == Op::SDiv) && by.term == 0 &&
                                          by.bits != 0 && by.bits <= kLargestDivisor / divisor) {
    divisor *= by.bits;
  }
  for (const Value &operand : term.operands) {
    collect(operand, isFloat, divisor);
  }
  const auto leafOf = [&](const Value &operand) {
    return std::ranges::find(leaves_, operand.term, &OpenLeaf::term);
  };
  if (op == Op::Sub && leafOf(term.operands[0]) != leaves_.end() &&
      leafOf(term.operands[1]) != leaves_.end()) {
    leafOf(term.operands[0])->endsRange = true;
  }
}

void Chooser::open(const Value &value, uint64_t scale) {
  leaves_.clear();
  comparisons_.clear();
  constants_.clear();
  shifts_.clear();
  collect(value, false, 1);
  for (const OpenLeaf &leaf : leaves_) {
    const Term &term = terms_[leaf.term];
    // Floats are distinct, since code that ranks them often relies on that.
    const double fraction = static_cast<double>(term.key >> 44U) / (1U << 20U);
    const bool countsTiles = scale > kWarpSize && leaf.divisor > 1;
    sawTileCount_ |= countsTiles;
    const uint64_t size =
        scale * (countsTiles && manyTiles_ ? leaf.divisor : 1) * (leaf.endsRange ? 2 : 1);
    // A narrow integer must not wrap around to 0.
    const uint64_t largest = program::maskOf(term.width);
    const uint64_t integer = scatters_ ? term.key >> 50U : size > largest ? size % largest : size;
    terms_.tryValue(leaf.term, leaf.isFloat ? fromDouble(0.5 + fraction, term.width) : integer);
  }
}

void Chooser::keep() {
  for (const OpenLeaf &leaf : leaves_) {
    terms_.keepValue(leaf.term);
  }
}

std::vector<uint64_t> Chooser::candidates(const OpenLeaf &leaf, uint64_t scale) const {
  const Term &term = terms_[leaf.term];
  std::vector<uint64_t> result;
  for (const uint32_t id : comparisons_) {
    const Term &comparison = terms_[id];
    const unsigned width = comparison.operation.width;
    const uint64_t a = terms_.recompute(comparison.operands[0]);
    const uint64_t b = terms_.recompute(comparison.operands[1]);
    if (leaf.isFloat) {
      for (const uint64_t side : {a, b}) {
        const double anchor = toDouble(side, width);
        const double step = (std::fabs(anchor) + 1) * toDouble(term.value, term.width) / 4;
        for (const double number : {anchor + step, anchor - step, anchor}) {
          result.push_back(fromDouble(number, term.width));
        }
      }
      continue;
    }
    const auto gap = static_cast<uint64_t>(program::signExtend(b - a, width));
    for (const uint64_t step : {scale, 0 - scale, uint64_t{0}, uint64_t{1}, ~uint64_t{0}}) {
      for (const uint64_t number : {term.value + gap + step, term.value - gap + step}) {
        if (static_cast<int64_t>(number) >= 0) {
          result.push_back(number);
        }
      }
    }
  }
  if (!leaf.isFloat) {
    result.insert(result.end(), {1, 0, 2, scale * 64});
    result.insert(result.end(), constants_.begin(), constants_.end());
    // A field in the upper part of a packed word.
    for (const uint64_t shift : shifts_) {
      result.push_back(scale << shift | term.value);
    }
    result.push_back(~uint64_t{0});
  }
  return result;
}

bool Chooser::search(const Value &condition, bool wanted, uint64_t scale) {
  const auto holds = [&] { return (terms_.recompute(condition) != 0) == wanted; };
  if (holds()) {
    return true;
  }
  for (const OpenLeaf &leaf : leaves_) {
    const uint64_t ordinary = terms_[leaf.term].value;
    for (const uint64_t number : candidates(leaf, scale)) {
      terms_.tryValue(leaf.term, number);
      if (holds()) {
        return true;
      }
    }
    terms_.tryValue(leaf.term, ordinary);
  }
  return false;
}

/// Steers the parts of a logical formula one by one. Returns whether the term is such a formula.
bool Chooser::decideParts(const Term &term, bool wanted, uint64_t scale) {
  const auto &[a, b, c] = term.operands;
  if (term.leaf) {
    return false;
  }
  const Term &inner = terms_[a.term];
  const bool widenedTruth = !inner.leaf && inner.operation.op == Op::ZExt && a.bits == 0 &&
                            inner.operation.sourceWidth == 1 && b.term == 0 && b.bits == 0;
  const Op op = term.operation.op;
  if (widenedTruth && (op == Op::Ne || op == Op::Eq)) {
    decide(inner.operands[0], wanted == (op == Op::Ne), scale);
    return true;
  }
  if (term.operation.width != 1) {
    return false;
  }
  switch (op) {
  case Op::And:
  case Op::Or:
    decide(a, wanted, scale);
    decide(b, wanted, scale);
    return true;
  case Op::Xor:
    decide(a, wanted != decide(b, false, scale), scale);
    return true;
  case Op::Select: {
    const bool firstCanDo = terms_.evaluate(b).value_or(wanted) == static_cast<uint64_t>(wanted);
    decide(decide(a, firstCanDo, scale) ? b : c, wanted, scale);
    return true;
  }
  default:
    return false;
  }
}

bool Chooser::decide(const Value &condition, bool wanted, uint64_t scale) {
  if (const std::optional<uint64_t> known = terms_.evaluate(condition)) {
    return *known != 0;
  }
  if (!decideParts(terms_[condition.term], wanted != (condition.bits != 0), scale)) {
    open(condition, scale);
    search(condition, wanted, scale);
    keep();
  }
  return settle(condition, scale) != 0;
}

bool Chooser::rank(const Value &condition, bool wanted) {
  constexpr uint64_t kTypicalGap = 4001;
  scatters_ = true;
  const bool outcome = decide(condition, wanted, kTypicalGap);
  scatters_ = false;
  return outcome;
}

uint64_t Chooser::settle(const Value &value, uint64_t scale) {
  if (const std::optional<uint64_t> known = terms_.evaluate(value)) {
    return *known;
  }
  open(value, scale);
  keep();
  return terms_.recompute(value);
}

void Chooser::tryAll(uint64_t number) {
  for (const OpenLeaf &leaf : leaves_) {
    if (!leaf.isFloat) {
      terms_.tryValue(leaf.term, number);
    }
  }
}

uint64_t Chooser::place(const Value &value, uint64_t preferred, const Test &fits) {
  if (const std::optional<uint64_t> known = terms_.evaluate(value)) {
    return *known;
  }
  open(value, preferred);
  bool found = fits(terms_.recompute(value));
  for (uint64_t number = preferred; !found && number != 0;) {
    number /= 2;
    tryAll(number);
    found = fits(terms_.recompute(value));
  }
  // An index may be relative to a base that the code subtracts.
  constexpr uint64_t kLargestBase = 1U << 20U;
  for (uint64_t number = 1; !found && number <= kLargestBase; number *= 2) {
    tryAll(number);
    found = fits(terms_.recompute(value));
  }
  keep();
  return terms_.recompute(value);
}

bool Chooser::misplace(const Value &value, const Test &fits) {
  open(value, 0);
  std::vector<uint64_t> extremes{0, INT32_MAX};
  for (const uint64_t constant : constants_) {
    extremes.push_back(constant - 1);
  }
  const bool found = std::ranges::any_of(extremes, [&](uint64_t number) {
    tryAll(number & INT32_MAX);
    return !fits(terms_.recompute(value));
  });
  if (found) {
    keep();
  }
  return found;
}

} // namespace smemlint::search
