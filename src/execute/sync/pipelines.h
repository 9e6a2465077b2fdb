#pragma once

#include "execute/sync/barriers.h"
#include "execute/sync/mbarriers.h"

namespace smemlint::execute {

/// Shortens loops that hand stages to each other. None can skip trips alone, but once the whole
/// block is back in a state that it was in before, all can skip the same number of such periods.
/// The state leaves out the counters that only add up, so a run that skips is no proof.
class Pipelines : Part {
public:
  Pipelines(const Part &run, const Barriers &barriers, const MBarriers &mbarriers)
      : Part(run), barriers_(barriers), mbarriers_(mbarriers) {}

  void enterLoop(uint32_t loop);
  /// The running group ends a trip. `cyclic` is a hash of its phis that do not just add up, and
  /// `remaining` an estimate of the trips to come.
  uint64_t tripsToSkip(uint32_t loop, uint64_t cyclic, std::optional<uint64_t> remaining);

private:
  /// The lanes of one warp that go through one loop together.
  struct Standing {
    uint32_t entries = 0;
    uint64_t trips = 0;
    uint64_t cyclic = 0;
    std::optional<uint64_t> remaining;
    uint64_t owed = 0; ///< Trips that it must skip at the end of this one.
  };
  using Standings = std::map<std::pair<uint32_t, uint32_t>, Standing>; ///< By loop and first lane.
  struct Moment {
    Standings standings;
    uint64_t steps = 0;
  };

  [[nodiscard]] uint64_t fingerprint(uint32_t loop) const;
  /// How often all loops can do again what they did since then, and still run their last period.
  [[nodiscard]] uint64_t periodsSince(const Moment &then) const;
  void lookForPeriod(uint32_t loop);

  const Barriers &barriers_;
  const MBarriers &mbarriers_;
  Standings standings_;
  std::unordered_map<uint64_t, Moment> history_; ///< By fingerprint.
};

} // namespace smemlint::execute
