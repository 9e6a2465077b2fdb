#include "smemlint/symbolic/admitted_values.h"

#include "smemlint/symbolic/dependence.h"
#include "smemlint/symbolic/expressions.h"
#include "smemlint/symbolic/machine.h"

#include <algorithm>

namespace smemlint::symbolic {

std::vector<int64_t> admittedValues(const Launch &launch, uint32_t unknown, size_t most) {
  std::vector<ExprId> guards;
  std::ranges::copy_if(launch.guards, std::back_inserter(guards), [&](ExprId guard) {
    const std::vector<bool> involved = unknownsOf(launch, {&guard, 1});
    return involved[unknown] && std::ranges::count(involved, true) == 1;
  });
  const Unknown &range = launch.unknowns[unknown];
  if (guards.empty() && range.max - static_cast<int64_t>(most) >= range.min) {
    return {};
  }
  Pool pool;
  std::vector<ExprId> unknowns(launch.unknowns.size(), Pool::kTrue);
  unknowns[unknown] = pool.unknown({range.min, range.max});
  const std::vector<ExprId> formulas = importLaunch(pool, launch, unknowns);
  ExprId all = Pool::kTrue;
  for (const ExprId guard : guards) {
    all = pool.both(all, formulas[guard]);
  }
  const Range narrowed = pool.rangeWhere(all, unknowns[unknown]);
  // Sizes that have no limit have many values.
  constexpr int64_t kLargestLimit = int64_t{1} << 18;
  if (narrowed.high > kLargestLimit || narrowed.low < 0) {
    return {};
  }
  const std::vector<bool> needed = sourcesOf(launch, guards);
  std::vector<ExprId> steps;
  for (ExprId id = 0; id < needed.size(); ++id) {
    if (needed[id]) {
      steps.push_back(id);
    }
  }
  std::vector<int64_t> admitted;
  std::vector<int64_t> values(launch.unknowns.size());
  std::vector<int64_t> results(launch.expressions.size());
  for (values[unknown] = narrowed.low; values[unknown] <= narrowed.high; ++values[unknown]) {
    for (const ExprId id : steps) {
      results[id] = evaluate(launch.expressions[id], results, values);
    }
    if (std::ranges::all_of(guards, [&](ExprId guard) { return results[guard] != 0; })) {
      admitted.push_back(values[unknown]);
    }
    if (admitted.size() > most) {
      return {};
    }
  }
  return admitted;
}

} // namespace smemlint::symbolic
