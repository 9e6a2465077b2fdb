#include "execute/detect/proxy_fences.h"

#include <algorithm>

namespace smemlint::execute {

bool ProxyFences::separate(const Clocks &clocks, const Record &store, const Record &read,
                           uint32_t thread) const {
  const auto fences = fences_.find(thread);
  if (fences == fences_.end()) {
    return false;
  }
  const auto withWarp = [&](const Record &record) {
    return record.has(Record::kWarpWide) && record.thread / kWarpSize == thread / kWarpSize;
  };
  const auto first = std::ranges::partition_point(fences->second, [&](const Fence &fence) {
    return fence.step < store.step ||
           !(withWarp(store) || fence.view.knows({store.thread, store.clock}));
  });
  return first != fences->second.end() &&
         (withWarp(read) || clocks.knows(read.thread, first->view.own));
}

bool ProxyFences::separate(const Clocks &clocks, const Record &store, const Record &read) {
  if (separate(clocks, store, read, store.thread) || separate(clocks, store, read, lastHelpful_)) {
    return true;
  }
  const auto helpful = std::ranges::find_if(
      fences_, [&](const auto &entry) { return separate(clocks, store, read, entry.first); });
  if (helpful != fences_.end()) {
    lastHelpful_ = helpful->first;
  }
  return helpful != fences_.end();
}

} // namespace smemlint::execute
