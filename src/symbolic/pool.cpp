#include "smemlint/symbolic/pool.h"

#include "symbolic/ranges.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>
#include <utility>

namespace smemlint::symbolic {

using program::Op;

namespace {

/// Larger products are not multiplied out.
constexpr size_t kMostTerms = 24;
constexpr size_t kMostFactors = 4;
/// A factor from here on is taken for that of a hash.
constexpr int64_t kHashFactor = int64_t{1} << 17;
/// The function that chains the arguments of a call.
constexpr int64_t kArgumentList = -1;

} // namespace

unsigned Pool::ExprInfo::getHashValue(const Expr &expr) {
  const auto [a, b, c] = expr.operands;
  return keyOf({static_cast<uint64_t>(expr.value), uint64_t{a} << 32U | b,
                uint64_t{c} << 32U | static_cast<uint64_t>(expr.op) << 8U |
                    static_cast<uint64_t>(expr.kind)});
}

Pool::Pool() {
  intern({.value = 0, .width = 1}, {0, 0});
  intern({.value = 1, .width = 1}, {1, 1});
}

ExprId Pool::intern(const Expr &expr, Range range, Marks marks) {
  const auto [entry, isNew] = index_.try_emplace(expr, nodes_.size());
  if (isNew) {
    for (const ExprId operand : expr.operands) {
      // A small result is safe from wrap-around, whatever it comes from.
      marks |= operand == kNoExpr
                   ? 0
                   : nodes_[operand].marks &
                         (range.within(-kHashFactor, kHashFactor) ? ~kWraps : ~Marks{0});
    }
    nodes_.push_back({expr, range, marks});
  }
  return entry->second;
}

ExprId Pool::apply(Op op, ExprId a, ExprId b, Range range, bool isTruth) {
  if (range.low == range.high) {
    return constant(range.low);
  }
  const std::optional<int64_t> factor = op == Op::Mul ? constantOf(b) : std::nullopt;
  const bool hashes = factor && (*factor >= kHashFactor || *factor <= -kHashFactor);
  return intern({Expr::Kind::Apply, op, 0, {a, b, kNoExpr}, static_cast<uint8_t>(isTruth)}, range,
                hashes ? kWraps : 0);
}

ExprId Pool::constant(int64_t value) {
  return value == 0 || value == 1
             ? static_cast<ExprId>(value)
             : intern({.value = value, .width = 0},
                      {std::min(value, INT64_MAX - 1), std::max(value, INT64_MIN + 1)});
}

std::optional<int64_t> Pool::constantOf(ExprId id) const {
  const Expr &expr = (*this)[id];
  return expr.kind == Expr::Kind::Constant ? std::optional(expr.value) : std::nullopt;
}

ExprId Pool::unknown(Range range, Marks marks) {
  return range.low == range.high
             ? constant(range.low)
             : intern({.kind = Expr::Kind::Unknown, .value = unknowns_++, .width = 0}, range,
                      marks);
}

ExprId Pool::call(uint64_t key, std::span<const ExprId> arguments, Range range, Marks marks) {
  if (range.low == range.high) {
    return constant(range.low);
  }
  const auto [entry, isNew] =
      functionOf_.try_emplace(keyOf({key, arguments.size(), static_cast<uint64_t>(range.low),
                                     static_cast<uint64_t>(range.high)}),
                              functions_.size());
  if (isNew) {
    functions_.push_back({key, range, marks});
  }
  ExprId list = kNoExpr;
  for (size_t index = arguments.size(); index-- > 0;) {
    list = intern({Expr::Kind::Call, Op::Move, kArgumentList, {arguments[index], list, kNoExpr}, 0},
                  {0, 0});
  }
  return intern({Expr::Kind::Call, Op::Move, entry->second, {list, kNoExpr, kNoExpr}, 0}, range,
                functions_[entry->second].marks);
}

std::vector<ExprId> Pool::argumentsOf(ExprId call) const {
  std::vector<ExprId> arguments;
  for (ExprId list = (*this)[call].operands[0]; list != kNoExpr; list = (*this)[list].operands[1]) {
    arguments.push_back((*this)[list].operands[0]);
  }
  return arguments;
}

Linear Pool::linear(ExprId id) const {
  Linear sum;
  const auto take = [&](ExprId term) {
    if (const std::optional<int64_t> number = constantOf(term)) {
      sum.constant = *number;
    } else if (const auto factor =
                   is(term, Op::Mul) ? constantOf((*this)[term].operands[1]) : std::nullopt) {
      sum.terms.emplace_back((*this)[term].operands[0], *factor);
    } else {
      sum.terms.emplace_back(term, 1);
    }
  };
  for (; is(id, Op::Add); id = (*this)[id].operands[0]) {
    take((*this)[id].operands[1]);
  }
  take(id);
  std::ranges::reverse(sum.terms);
  return sum;
}

Range Pool::rangeOf(const Linear &linear) const {
  Range total{linear.constant, linear.constant};
  for (const auto &[atom, factor] : linear.terms) {
    total = sum(total, productOf(range(atom), {factor, factor}));
  }
  return total;
}

ExprId Pool::build(const Linear &linear) {
  ExprId total = kNoExpr;
  const auto append = [&](ExprId term) {
    total = total == kNoExpr ? term : apply(Op::Add, total, term, sum(range(total), range(term)));
  };
  for (const auto &[atom, factor] : linear.terms) {
    append(factor == 1
               ? atom
               : apply(Op::Mul, atom, constant(factor), productOf(range(atom), {factor, factor})));
  }
  if (linear.constant != 0 || total == kNoExpr) {
    append(constant(linear.constant));
  }
  return total;
}

ExprId Pool::combine(ExprId a, ExprId b, int64_t factor) {
  if (b == kFalse || factor == 0) {
    return a;
  }
  if (const std::optional<Linear> total = combined(linear(a), linear(b), factor)) {
    return build(*total);
  }
  return call(keyOf({static_cast<uint64_t>(Op::Add), static_cast<uint64_t>(factor)}),
              std::array{a, b}, {}, kWraps);
}

std::vector<ExprId> Pool::factorsOf(ExprId atom) const {
  std::vector<ExprId> factors;
  for (; is(atom, Op::Mul) && !constantOf((*this)[atom].operands[1]);
       atom = (*this)[atom].operands[0]) {
    factors.push_back((*this)[atom].operands[1]);
  }
  factors.push_back(atom);
  return factors;
}

ExprId Pool::product(ExprId a, ExprId b) {
  if (isTruth(a) || isTruth(b)) {
    return isTruth(a) ? select(a, b, kFalse) : select(b, a, kFalse);
  }
  std::vector<ExprId> factors = factorsOf(a);
  std::ranges::copy(factorsOf(b), std::back_inserter(factors));
  if (factors.size() > kMostFactors) {
    return call(static_cast<uint64_t>(Op::Mul), std::array{std::min(a, b), std::max(a, b)},
                productOf(range(a), range(b)));
  }
  std::ranges::sort(factors);
  ExprId result = factors.front();
  for (const ExprId factor : std::span(factors).subspan(1)) {
    result = apply(Op::Mul, result, factor, productOf(range(result), range(factor)));
  }
  return result;
}

ExprId Pool::multiply(ExprId a, ExprId b) {
  const Linear first = linear(a);
  const Linear second = linear(b);
  if (first.terms.empty() || second.terms.empty()) {
    return first.terms.empty() ? times(b, first.constant) : times(a, second.constant);
  }
  if (first.terms.size() * second.terms.size() > kMostTerms) {
    return call(static_cast<uint64_t>(Op::Mul), std::array{std::min(a, b), std::max(a, b)},
                productOf(range(a), range(b)));
  }
  ExprId total = times(b, first.constant);
  for (const auto &[atom, factor] : first.terms) {
    ExprId row = times(atom, second.constant);
    for (const auto &[other, otherFactor] : second.terms) {
      row = combine(row, product(atom, other), otherFactor);
    }
    total = combine(total, row, factor);
  }
  return total;
}

std::pair<ExprId, ExprId> Pool::split(ExprId id, int64_t divisor) {
  Linear rest = linear(id);
  Linear whole{.constant = floorDivide(rest.constant, divisor)};
  rest.constant -= whole.constant * divisor;
  llvm::erase_if(rest.terms, [&](const auto &term) {
    if (term.second % divisor == 0) {
      whole.terms.emplace_back(term.first, term.second / divisor);
    }
    return term.second % divisor == 0;
  });
  return {build(whole), build(rest)};
}

/// As for `32 * warp + lane`, which a multiple of 32 divides without regard to the lane.
int64_t Pool::unitAbove(const Linear &sum, int64_t multiple) const {
  int64_t best = 1;
  for (const auto &[atom, coefficient] : sum.terms) {
    const int64_t unit = std::gcd(coefficient, multiple);
    if (unit <= best) {
      continue;
    }
    Linear low{.constant = sum.constant - floorDivide(sum.constant, unit) * unit};
    std::ranges::copy_if(sum.terms, std::back_inserter(low.terms),
                         [&](const auto &term) { return term.second % unit != 0; });
    best = rangeOf(low).within(0, unit - 1) ? unit : best;
  }
  return best;
}

ExprId Pool::divide(ExprId a, ExprId b) {
  const std::optional<int64_t> divisor = constantOf(b);
  if (!divisor) {
    const Range top = range(a);
    return a == kFalse || (top.low >= 0 && top.high < range(b).low)
               ? kFalse
               : apply(Op::UDiv, a, b,
                       {std::min<int64_t>(top.low, 0), std::max<int64_t>(top.high, 0)});
  }
  if (*divisor <= 0) {
    return kFalse;
  }
  const auto [whole, rest] = split(a, *divisor);
  if (const int64_t unit = unitAbove(linear(rest), *divisor); unit > 1) {
    return add(whole, divide(split(rest, unit).first, constant(*divisor / unit)));
  }
  if (is(rest, Op::UDiv)) {
    const Expr inner = (*this)[rest];
    if (const int64_t both =
            saturate(__int128_t{constantOf(inner.operands[1]).value_or(0)} * *divisor);
        both > 0 && both != INT64_MAX) {
      return add(whole, divide(inner.operands[0], constant(both)));
    }
  }
  const auto end = [&](int64_t value) {
    return isUnbounded(value) ? value : floorDivide(value, *divisor);
  };
  return add(whole, apply(Op::UDiv, rest, b, {end(range(rest).low), end(range(rest).high)}));
}

ExprId Pool::remainder(ExprId a, ExprId b) {
  const std::optional<int64_t> divisor = constantOf(b);
  if (!divisor) {
    const Range top = range(a);
    if (top.low >= 0 && top.high < range(b).low) {
      return a;
    }
    const int64_t most =
        range(b).high == INT64_MAX ? INT64_MAX : std::max<int64_t>(range(b).high, 1) - 1;
    return apply(Op::URem, a, b, {0, top.low >= 0 ? std::min(top.high, most) : most});
  }
  if (*divisor <= 0) {
    return kFalse;
  }
  const ExprId rest = split(a, *divisor).second;
  if (const std::optional<int64_t> quotient = constantOf(divide(rest, b))) {
    return combine(rest, b, -*quotient);
  }
  if (const int64_t unit = unitAbove(linear(rest), *divisor); unit > 1) {
    const auto [high, low] = split(rest, unit);
    return combine(low, remainder(high, constant(*divisor / unit)), unit);
  }
  for (const auto &[atom, factor] : linear(rest).terms) {
    const auto [whole, modulus, unused] = (*this)[atom].operands;
    if (is(atom, Op::URem) && constantOf(modulus).value_or(1) % *divisor == 0) {
      return remainder(combine(rest, subtract(whole, atom), factor), b);
    }
  }
  return apply(Op::URem, rest, b, {0, *divisor - 1});
}

ExprId Pool::select(ExprId condition, ExprId a, ExprId b) {
  condition = truth(condition);
  if (condition == kFalse || condition == kTrue || a == b) {
    return condition == kFalse ? b : a;
  }
  if (isTruth(a) && isTruth(b)) {
    return a == kTrue   ? either(condition, b)
           : b == kTrue ? implies(condition, a)
                        : either(both(condition, a), both(negate(condition), b));
  }
  const Range first = rangeWhere(condition, a);
  const Range second = rangeWhere(negate(condition), b);
  const Range hull{std::min(first.low, second.low), std::max(first.high, second.high)};
  return hull.low == hull.high
             ? constant(hull.low)
             : intern({Expr::Kind::Apply, Op::Select, 0, {condition, a, b}, 0}, hull);
}

/// `32 * warp + lane <= 63` is a test of the warp alone.
void Pool::dropSmallTerms(Linear &atMostZero) const {
  for (size_t index = 0; index < atMostZero.terms.size(); ++index) {
    const int64_t unit = std::abs(atMostZero.terms[index].second);
    if (unit == 1) {
      continue;
    }
    const auto isSmall = [&](const auto &term) { return term.second % unit != 0; };
    Linear small{.constant = atMostZero.constant};
    std::ranges::copy_if(atMostZero.terms, std::back_inserter(small.terms), isSmall);
    const Range range = rangeOf(small);
    if (!small.terms.empty() && !isUnbounded(range.low) && !isUnbounded(range.high) &&
        floorDivide(-range.low, unit) == floorDivide(-range.high, unit)) {
      llvm::erase_if(atMostZero.terms, isSmall);
      atMostZero.constant = range.high;
      return;
    }
  }
}

ExprId Pool::atMost(ExprId a, ExprId b) {
  std::optional<Linear> difference = combined(linear(a), linear(b), -1);
  if (!difference) {
    const bool decided = range(a).high <= range(b).low || range(a).low > range(b).high;
    return decided && !isUnbounded(range(a).high) && !isUnbounded(range(a).low) &&
                   !isUnbounded(range(b).high) && !isUnbounded(range(b).low)
               ? constant(range(a).high <= range(b).low ? 1 : 0)
               : truth(call(static_cast<uint64_t>(Op::SLe), std::array{a, b}, {0, 1}));
  }
  const Range whole = rangeOf(*difference);
  if (whole.high <= 0 || whole.low > 0) {
    return whole.high <= 0 ? kTrue : kFalse;
  }
  dropSmallTerms(*difference);
  int64_t divisor = 0;
  for (const auto &term : difference->terms) {
    divisor = std::gcd(divisor, term.second);
  }
  for (auto &term : difference->terms) {
    term.second /= divisor;
  }
  const int64_t bound = floorDivide(-std::exchange(difference->constant, 0), divisor);
  if (const auto [atom, sign] = difference->terms.front();
      difference->terms.size() == 1 && isTruth(atom)) {
    return sign > 0 ? negate(atom) : atom;
  }
  return apply(Op::SLe, build(*difference), constant(bound), {0, 1}, true);
}

ExprId Pool::equal(ExprId a, ExprId b) {
  std::optional<Linear> difference = combined(linear(a), linear(b), -1);
  if (!difference) {
    return a == b ? kTrue : truth(call(static_cast<uint64_t>(Op::Eq), std::array{a, b}, {0, 1}));
  }
  const Range whole = rangeOf(*difference);
  if (whole.low > 0 || whole.high < 0 || difference->terms.empty()) {
    return whole.low == 0 && whole.high == 0 ? kTrue : kFalse;
  }
  int64_t divisor = 0;
  for (const auto &term : difference->terms) {
    divisor = std::gcd(divisor, term.second);
  }
  if (difference->constant % divisor != 0) {
    return kFalse;
  }
  divisor *= difference->terms.front().second < 0 ? -1 : 1;
  for (auto &term : difference->terms) {
    term.second /= divisor;
  }
  const int64_t value = -std::exchange(difference->constant, 0) / divisor;
  const ExprId left = build(*difference);
  if (isTruth(left)) {
    return value == 0 ? negate(left) : left;
  }
  if (const auto [condition, first, second] = (*this)[left].operands;
      is(left, Op::Select) && (constantOf(first) || constantOf(second))) {
    return select(condition, equal(first, constant(value)), equal(second, constant(value)));
  }
  return apply(Op::Eq, left, constant(value), {0, 1}, true);
}

ExprId Pool::negate(ExprId a) {
  a = truth(a);
  if (a == kFalse || a == kTrue) {
    return kTrue - a;
  }
  const auto [left, right, unused] = (*this)[a].operands;
  if (is(a, Op::Xor)) {
    return left;
  }
  return is(a, Op::SLe) ? below(right, left) : apply(Op::Xor, a, kTrue, {0, 1}, true);
}

ExprId Pool::both(ExprId a, ExprId b) {
  a = truth(a);
  b = truth(b);
  if (a > b) {
    std::swap(a, b);
  }
  if (a == kFalse || a == kTrue || a == b) {
    return a == kFalse ? kFalse : b;
  }
  return a == negate(b) ? kFalse : apply(Op::And, a, b, {0, 1}, true);
}

/// One step of Fourier-Motzkin elimination, with each bound among the conjuncts.
Range Pool::rangeWhere(ExprId condition, ExprId id) const {
  constexpr unsigned kMostConjuncts = 48;
  Range result = range(id);
  const Linear value = linear(id);
  unsigned seen = 0;
  for (std::vector<ExprId> pending{condition};
       !pending.empty() && !value.terms.empty() && seen++ < kMostConjuncts;) {
    const ExprId conjunct = pending.back();
    pending.pop_back();
    const auto [left, right, unused] = (*this)[conjunct].operands;
    if (is(conjunct, Op::And)) {
      pending.insert(pending.end(), {left, right});
    }
    if (!is(conjunct, Op::SLe) && !is(conjunct, Op::Eq)) {
      continue;
    }
    Linear bound = linear(left);
    bound.constant = -(*this)[right].value;
    for (const auto &[atom, factor] : bound.terms) {
      const auto same = std::ranges::find(value.terms, atom, &std::pair<ExprId, int64_t>::first);
      if (same == value.terms.end() || same->second % factor != 0) {
        continue;
      }
      const int64_t multiple = same->second / factor;
      if (const std::optional<Linear> rest = combined(value, bound, -multiple)) {
        const Range other = rangeOf(*rest);
        result.high =
            multiple > 0 || is(conjunct, Op::Eq) ? std::min(result.high, other.high) : result.high;
        result.low =
            multiple < 0 || is(conjunct, Op::Eq) ? std::max(result.low, other.low) : result.low;
      }
    }
  }
  return result.low <= result.high ? result : range(id);
}

ExprId Pool::rebuild(const Expr &expr, const std::array<ExprId, 3> &operands) {
  const auto [a, b, c] = operands;
  if (expr.kind == Expr::Kind::Call) {
    const bool isList = expr.value == kArgumentList;
    return intern({Expr::Kind::Call, Op::Move, expr.value, operands, 0},
                  isList ? Range{0, 0} : functions_[expr.value].range,
                  isList ? 0 : functions_[expr.value].marks);
  }
  switch (expr.op) {
  case Op::Add:
    return add(a, b);
  case Op::Mul:
    return multiply(a, b);
  case Op::UDiv:
    return divide(a, b);
  case Op::URem:
    return remainder(a, b);
  case Op::SLe:
    return atMost(a, b);
  case Op::Eq:
    return equal(a, b);
  case Op::And:
    return both(a, b);
  case Op::Xor:
    return negate(a);
  default:
    return select(a, b, c);
  }
}

ExprId Pool::substitute(ExprId id, Substitution &substitution, Marks affected) {
  if (id == kNoExpr || (marks(id) & affected) == 0) {
    return id;
  }
  if (const auto known = substitution.find(id); known != substitution.end()) {
    return known->second;
  }
  const Expr expr = (*this)[id];
  std::array<ExprId, 3> operands = expr.operands;
  for (ExprId &operand : operands) {
    operand = substitute(operand, substitution, affected);
  }
  const ExprId result = operands == expr.operands ? id : rebuild(expr, operands);
  substitution.emplace(id, result);
  return result;
}

} // namespace smemlint::symbolic
