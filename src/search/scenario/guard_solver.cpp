#include "search/scenario/guard_solver.h"

#include "smemlint/symbolic/machine.h"
#include "smemlint/symbolic/solver.h"

namespace smemlint::search {

GuardSolution solveGuards(const Launch &launch, uint32_t maxThreads) {
  constexpr int64_t kPlausible = 1 << 16;
  Pool pool;
  std::vector<ExprId> unknowns;
  std::vector<ExprId> wishes;
  for (const Unknown &unknown : launch.unknowns) {
    unknowns.push_back(pool.unknown({unknown.min, unknown.max}));
    wishes.push_back(pool.between(Pool::kTrue, unknowns.back(), pool.constant(kPlausible)));
  }
  const std::vector<ExprId> values = importLaunch(pool, launch, unknowns);
  ExprId happens = Pool::kTrue;
  for (const ExprId guard : launch.guards) {
    happens = pool.both(happens, values[guard]);
  }
  ExprId threads = Pool::kTrue;
  for (size_t axis = 0; axis < launch.block.size(); ++axis) {
    threads = pool.multiply(threads, values[launch.block[axis]]);
    happens = pool.both(happens, pool.both(pool.atMost(Pool::kTrue, values[launch.block[axis]]),
                                           pool.atMost(Pool::kTrue, values[launch.grid[axis]])));
  }
  Solver solver(pool);
  const Solver::Answer answer =
      solver.solve(pool.both(happens, pool.atMost(threads, pool.constant(maxThreads))), wishes);
  if (answer != Solver::Answer::Yes) {
    return {.impossible = answer == Solver::Answer::No};
  }
  GuardSolution solution{std::vector<int64_t>()};
  for (const ExprId unknown : unknowns) {
    solution.values->push_back(solver.valueOf(unknown));
  }
  return solution;
}

} // namespace smemlint::search
