#include "prove/questions.h"

#include <algorithm>

namespace smemlint::prove {

using symbolic::Expr;

Questions::Questions(const Terms &terms, symbolic::Solver &solver,
                     const symbolic::Scenario &scenario,
                     const std::map<ParameterSlot, uint64_t> &arguments)
    : terms_(terms), pool_(terms.pool), solver_(solver), scenario_(scenario),
      arguments_(arguments) {
  constexpr size_t kMostAssertions = 48;
  const std::span assertions(terms.model.assertions);
  for (const std::span<const ExprId> facts :
       {std::span<const ExprId>(terms.symbols.given),
        assertions.first(std::min(assertions.size(), kMostAssertions))}) {
    for (const ExprId fact : facts) {
      give(fact);
      give(terms.facts.forOther(fact));
    }
  }
}

std::vector<ExprId> Questions::unknownsIn(ExprId root) const {
  std::vector<ExprId> unknowns;
  std::vector<bool> seen;
  pool_.walk(root, seen, [&](ExprId id) {
    if (pool_[id].kind == Expr::Kind::Unknown) {
      unknowns.push_back(id);
    }
    return true;
  });
  std::ranges::sort(unknowns);
  return unknowns;
}

std::vector<ExprId> Questions::inputLoadsIn(ExprId root) const {
  std::vector<ExprId> loads;
  std::vector<bool> seen;
  pool_.walk(root, seen, [&](ExprId id) {
    if (pool_[id].kind == Expr::Kind::Call && terms_.model.inputLoads.contains(pool_[id].value)) {
      loads.push_back(id);
    }
    return (pool_.marks(id) & kOnInputData) != 0;
  });
  return loads;
}

void Questions::give(ExprId fact) {
  if (fact == Pool::kTrue || std::ranges::count(given_, fact, &Given::fact) != 0) {
    return;
  }
  std::vector<ExprId> unknowns = unknownsIn(fact);
  std::erase_if(unknowns,
                [&](ExprId id) { return std::ranges::count(terms_.symbols.block, id) != 0; });
  given_.push_back({fact, std::move(unknowns)});
  allGiven_ = pool_.both(allGiven_, fact);
}

std::vector<ExprId> Questions::inputs() const {
  std::vector<ExprId> all = terms_.symbols.unknowns;
  for (const auto &[slot, unknown] : terms_.symbols.arguments) {
    all.push_back(unknown);
  }
  return all;
}

std::vector<ExprId> Questions::wishesFor(ExprId formula) {
  constexpr int64_t kLargeInput = 1 << 16;
  constexpr int64_t kLargeDatum = 4096;
  constexpr int64_t kManyTrips = 300;
  const Symbols &symbols = terms_.symbols;
  std::vector<ExprId> wishes;
  const auto equal = [&](ExprId id, int64_t value) {
    wishes.push_back(pool_.equal(id, pool_.constant(value)));
  };
  const auto between = [&](int64_t least, ExprId id, int64_t most) {
    wishes.push_back(pool_.atMost(pool_.constant(least), id));
    wishes.push_back(pool_.atMost(id, pool_.constant(most)));
  };
  for (const ExprId index : symbols.blockIndex) {
    equal(index, 0);
  }
  for (const auto &[slot, unknown] : symbols.arguments) {
    if (const auto usual = arguments_.find(slot); usual != arguments_.end()) {
      equal(unknown, static_cast<int64_t>(usual->second));
    }
  }
  for (size_t index = symbols.unknowns.size(); index-- > 0;) {
    equal(symbols.unknowns[index], scenario_.values[index]);
  }
  for (const ExprId index : symbols.blockIndex) {
    between(0, index, 3);
  }
  for (const ExprId load : inputLoadsIn(formula)) {
    equal(load, 0);
    between(0, load, kLargeDatum);
  }
  for (const ExprId unknown : unknownsIn(formula)) {
    if ((pool_.marks(unknown) & kOnTrips) != 0) {
      between(0, unknown, kManyTrips);
    }
  }
  for (const ExprId input : inputs()) {
    between(pool_.range(input).high > 1 ? 1 : 0, input, kLargeInput);
  }
  for (const auto &[slot, place] : symbols.placements) {
    equal(place, static_cast<int64_t>(execute::baseOf(slot)));
  }
  return wishes;
}

/// Most claims follow from the few guards that speak only of what they do.
Questions::Answer Questions::ask(ExprId formula) {
  const std::vector<ExprId> unknowns = unknownsIn(formula);
  ExprId near = formula;
  for (const Given &given : given_) {
    if (std::ranges::includes(unknowns, given.unknowns)) {
      near = pool_.both(near, given.fact);
    }
  }
  if (solver_.solve(near) == Answer::No) {
    return Answer::No;
  }
  return solver_.solve(pool_.both(formula, allGiven_), wishesFor(formula));
}

bool Questions::holdsForSameInputs(ExprId formula) {
  for (const ExprId input : inputs()) {
    formula = pool_.both(formula, pool_.equal(input, pool_.constant(solver_.valueOf(input))));
  }
  return solver_.solve(pool_.both(formula, allGiven_)) == Answer::Yes;
}

Example Questions::example(ExprId formula) {
  const Symbols &symbols = terms_.symbols;
  Example example;
  for (const ExprId unknown : symbols.unknowns) {
    example.values.push_back(solver_.valueOf(unknown));
  }
  for (const auto &[slot, unknown] : symbols.arguments) {
    example.given.arguments[slot] = solver_.valueOf(unknown);
  }
  const auto index = [&](size_t axis) {
    return static_cast<uint32_t>(solver_.valueOf(symbols.blockIndex[axis]));
  };
  example.blockIndex = {index(0), index(1), index(2)};
  for (const ExprId load : inputLoadsIn(formula)) {
    example.given.memory.emplace(solver_.valueOf(pool_.argumentsOf(load).front()),
                                 solver_.valueOf(load));
  }
  return example;
}

} // namespace smemlint::prove
