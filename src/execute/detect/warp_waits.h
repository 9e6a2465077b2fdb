#pragma once

#include "execute/detect/shadow.h"
#include "execute/geometry.h"

#include <map>

namespace smemlint::execute {

/// The moments at which the lanes of a warp have waited together for a `wgmma`.
class WarpWaits {
public:
  void add(const Clocks &clocks, Threads lanes, uint32_t step);
  /// Whether the warp of `earlier` waited after it, and `later` has heard of that from some lane.
  [[nodiscard]] bool lieBetween(const Clocks &clocks, const Record &earlier,
                                const Record &later) const;

private:
  struct Wait {
    uint32_t step = 0;
    std::vector<Epoch> lanes;
  };

  std::map<uint32_t, std::vector<Wait>> waits_; ///< By warp.
};

} // namespace smemlint::execute
