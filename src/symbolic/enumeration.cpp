#include "smemlint/symbolic/enumeration.h"

#include "symbolic/ranges.h"

#include <bit>

namespace smemlint::symbolic {

using program::Op;

namespace {

bool isExact(Range range) { return range.low == range.high; }
Range truth(bool certain, bool possible) { return {certain ? 1 : 0, possible ? 1 : 0}; }

Range divide(Op op, Range a, Range b) {
  if (!isExact(b) || b.low <= 0 || isUnbounded(a.low) || isUnbounded(a.high)) {
    return {};
  }
  const auto floorOf = [&](int64_t end) {
    const auto divisor = static_cast<uint64_t>(b.low);
    return std::has_single_bit(divisor) ? end >> std::countr_zero(divisor)
                                        : floorDivide(end, b.low);
  };
  const Range quotient{floorOf(a.low), floorOf(a.high)};
  if (op == Op::UDiv) {
    return quotient;
  }
  const int64_t whole = quotient.low * b.low;
  return isExact(quotient) ? Range{a.low - whole, a.high - whole} : Range{0, b.low - 1};
}

[[gnu::always_inline]] inline Range applyToRanges(Op op, Range a, Range b, Range c) {
  switch (op) {
  case Op::Add:
    return sum(a, b);
  case Op::Mul:
    return productOf(a, b);
  case Op::UDiv:
  case Op::URem:
    return divide(op, a, b);
  case Op::SLe:
    return truth(a.high <= b.low && a.high != INT64_MAX, a.low <= b.high);
  case Op::Eq:
    return truth(isExact(a) && isExact(b) && a.low == b.low, a.low <= b.high && b.low <= a.high);
  case Op::And:
    return {a.low & b.low, a.high & b.high};
  case Op::Xor:
    return {1 - a.high, 1 - a.low};
  default:
    return a.low != 0    ? b
           : a.high == 0 ? c
                         : Range{std::min(b.low, c.low), std::max(b.high, c.high)};
  }
}

using Column = Enumeration::Column;

/// The innermost loop, compiled once for each operation.
template <Op Operator>
void applyToAll(const Column &a, const Column &b, const Column &c, Range whole,
                std::span<Range> results) {
  for (size_t point = 0; point < results.size(); ++point) {
    const Range range = applyToRanges(Operator, a[point], b[point], c[point]);
    results[point] = {std::max(range.low, whole.low), std::min(range.high, whole.high)};
  }
}

template <Op... Operators> auto loopFor(Op op) {
  auto *loop = &applyToAll<Op::Select>;
  ((loop = op == Operators ? &applyToAll<Operators> : loop), ...);
  return loop;
}

} // namespace

Enumeration::Enumeration(const Pool &pool, std::vector<ExprId> variables, Pool::Marks varying)
    : pool_(pool), variables_(std::move(variables)), varying_(varying),
      points_(countPoints(pool, variables_)) {}

size_t Enumeration::countPoints(const Pool &pool, std::span<const ExprId> variables) {
  __int128_t points = 1;
  for (const ExprId variable : variables) {
    points = std::min<__int128_t>(
        points * (__int128_t{pool.range(variable).high} - pool.range(variable).low + 1), INT32_MAX);
  }
  return static_cast<size_t>(points);
}

const Enumeration::Column &Enumeration::operator[](ExprId id) {
  if (const auto known = columns_.find(id); known != columns_.end()) {
    return known->second;
  }
  std::vector<Range> ranges = compute(id);
  size_ += ranges.size();
  return columns_.emplace(id, std::move(ranges)).first->second;
}

std::vector<Range> Enumeration::compute(ExprId id) {
  const Range whole = pool_.range(id);
  std::vector<Range> ranges;
  if (const auto variable = std::ranges::find(variables_, id); variable != variables_.end()) {
    const size_t stride = countPoints(pool_, {variables_.begin(), variable});
    for (size_t point = 0; point < points_; ++point) {
      const int64_t value =
          whole.low + static_cast<int64_t>(point / stride) % (whole.high - whole.low + 1);
      ranges.push_back({value, value});
    }
    return ranges;
  }
  const Expr &expr = pool_[id];
  if (expr.kind != Expr::Kind::Apply || (pool_.marks(id) & varying_) == 0) {
    return {whole};
  }
  const Column &a = (*this)[expr.operands[0]];
  const Column &b = (*this)[expr.operands[1]];
  const Column &c = (*this)[expr.op == Op::Select ? expr.operands[2] : Pool::kFalse];
  ranges.resize(a.isUniform() && b.isUniform() && c.isUniform() ? 1 : points_);
  loopFor<Op::Add, Op::Mul, Op::UDiv, Op::URem, Op::SLe, Op::Eq, Op::And, Op::Xor>(expr.op)(
      a, b, c, whole, ranges);
  if (std::ranges::all_of(ranges, [&](Range range) { return range == ranges.front(); })) {
    return {ranges.front()};
  }
  return ranges;
}

} // namespace smemlint::symbolic
