#include "verdict/obstacles.h"

#include "verdict/dead_code.h"

#include <algorithm>
#include <utility>

namespace smemlint::verdict {

void settleObstacles(Runner &runner, std::deque<Proof> &proofs, bool coverAllLaunches) {
  constexpr size_t kMostObstacles = 8;
  std::set<std::pair<uint32_t, bool>> tried;
  DeadCode dead(runner);
  for (bool again = true; std::exchange(again, false);) {
    for (const auto &obstacle : runner.progress.obstacles()) {
      const auto [branch, side] = obstacle;
      if (tried.size() == kMostObstacles * runner.options.effort ||
          !runner.progress.leadsToUnreached(branch, side) || !tried.insert(obstacle).second) {
        continue;
      }
      again = true;
      std::set<uint32_t> blocks;
      for (const uint32_t id : runner.progress.unreachedBehind(branch, side)) {
        blocks.insert(runner.graph.blockOf(id));
      }
      const bool impossible = std::ranges::all_of(blocks, [&](uint32_t block) {
        return std::ranges::all_of(proofs,
                                   [&](Proof &proof) { return proof.refuteOrReach(block); });
      });
      if (impossible && (coverAllLaunches || std::ranges::all_of(blocks, [&](uint32_t block) {
                           return dead.holds(block);
                         }))) {
        runner.progress.refute(branch, side);
      }
    }
  }
}

} // namespace smemlint::verdict
