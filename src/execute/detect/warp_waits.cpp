#include "execute/detect/warp_waits.h"

#include <algorithm>

namespace smemlint::execute {

void WarpWaits::add(const Clocks &clocks, Threads lanes, uint32_t step) {
  Wait &wait = waits_[lanes.front() / kWarpSize].emplace_back(step);
  for (const ThreadId lane : lanes) {
    wait.lanes.push_back(clocks.now(lane));
  }
}

bool WarpWaits::lieBetween(const Clocks &clocks, const Record &earlier, const Record &later) const {
  const auto waits = waits_.find(earlier.thread / kWarpSize);
  if (waits == waits_.end()) {
    return false;
  }
  const auto next = std::ranges::upper_bound(waits->second, earlier.step, {}, &Wait::step);
  return next != waits->second.end() &&
         std::ranges::count(next->lanes, earlier.thread, &Epoch::agent) != 0 &&
         std::ranges::any_of(next->lanes,
                             [&](const Epoch &lane) { return clocks.knows(later.thread, lane); });
}

} // namespace smemlint::execute
