#include "prove/loaded_indexes.h"

#include <algorithm>

namespace smemlint::prove {

using symbolic::Expr;

namespace {

/// An index that can get this far outside its array is not bounded by anything in the source.
constexpr int64_t kFarOutside = 1 << 20;
constexpr int64_t kWideRow = 4096;

} // namespace

std::vector<ExprId> LoadedIndexes::loadsIn(ExprId address) const {
  std::vector<ExprId> loads;
  std::vector<bool> seen;
  pool_.walk(address, seen, [&](ExprId id) {
    const bool isCall = pool_[id].kind == Expr::Kind::Call;
    if (isCall && restsOnInputAlone(id)) {
      loads.push_back(id);
    }
    return !isCall;
  });
  return loads;
}

bool LoadedIndexes::isDatum(ExprId atom) const {
  const bool widened = pool_.is(atom, Op::URem) || pool_.is(atom, Op::Select);
  const ExprId datum = !widened ? atom : pool_[atom].operands[pool_.is(atom, Op::URem) ? 0 : 2];
  const auto span = [&](ExprId id) {
    return __int128_t{pool_.range(id).high} - pool_.range(id).low;
  };
  return pool_[datum].kind == Expr::Kind::Call && restsOnInputAlone(datum) &&
         span(atom) >= span(datum);
}

bool LoadedIndexes::scatters(const Access &access) const {
  const bool ownData = std::ranges::any_of(
      loadsIn(access.address), [&](ExprId load) { return (pool_.marks(load) & kOnThread) != 0; });
  return ownData && restsOnInputAlone(access.address) && access.writes && !access.atomic &&
         !access.async && terms_.graph.loadsBehind(access.instruction).empty();
}

bool LoadedIndexes::areUnbounded(const Access &access, ExprId formula) {
  ExprId free = pool_.negate(terms_.inside(access, kFarOutside));
  for (const auto &[atom, factor] : pool_.linear(access.address).terms) {
    if (const Range range = pool_.range(atom);
        isDatum(atom) && range.within(INT16_MIN, UINT16_MAX)) {
      free = pool_.either(free, pool_.either(pool_.equal(atom, pool_.constant(range.high)),
                                             pool_.equal(atom, pool_.constant(range.low))));
    }
  }
  return questions_.holdsForSameInputs(pool_.both(formula, free));
}

ExprId LoadedIndexes::areNatural(const Access &access) {
  ExprId natural = Pool::kTrue;
  for (const ExprId load : loadsIn(access.address)) {
    natural =
        pool_.both(natural, pool_.range(load).low <= INT32_MIN ? pool_.atMost(Pool::kFalse, load)
                                                               : Pool::kTrue);
  }
  return natural;
}

/// An own index within a row is taken as 0, and a loaded pitch as wide.
ExprId LoadedIndexes::keepToRows(const Access &access) {
  const symbolic::Linear sum = pool_.linear(access.address);
  const auto hasRowsWiderThan = [&](int64_t cell) {
    return std::ranges::any_of(sum.terms, [&](const auto &term) {
      return (pool_.marks(term.first) & (kOnThread | kOnInputData)) == kOnThread &&
             (term.second > cell || pool_.factorsOf(term.first).size() > 1);
    });
  };
  ExprId all = Pool::kTrue;
  for (const auto &[atom, coefficient] : sum.terms) {
    for (const ExprId datum : pool_.factorsOf(atom)) {
      const bool own = (pool_.marks(datum) & kOnThread) != 0;
      const ExprId wide =
          pool_.atMost(pool_.constant(std::min(pool_.range(datum).high, kWideRow)), datum);
      if (isDatum(datum) && (own ? hasRowsWiderThan(coefficient) : datum != atom) &&
          questions_.ask(pool_.both(access.reached, wide)) == Questions::Answer::Yes) {
        all = pool_.both(all, own ? pool_.negate(datum) : wide);
      }
    }
  }
  return all;
}

} // namespace smemlint::prove
