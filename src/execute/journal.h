#pragma once

#include "smemlint/execute/run.h"

#include <unordered_set>
#include <utility>

namespace smemlint::execute {

/// Keeps the time of a run, and writes down its events and its shortcuts.
class Journal {
public:
  Journal(const Program &program, RunResult &result) : result(result), program_(program) {}

  RunResult &result;
  uint32_t current = 0; ///< The instruction that runs.
  uint32_t step = 1;    ///< Counts instructions, whatever the size of their group.

  Coverage &coverage() { return result.coverage; }
  /// A branch, an address or a barrier has depended on a value with this taint.
  void restOn(uint16_t taint) { result.taints |= taint; }

  /// Keeps the first sighting of each fault in each set of circumstances.
  void report(Sighting sighting) {
    if (isNew(sighting.key, sighting.event.index(), sighting.circumstances, sighting.traits,
              sighting.otherTraits)) {
      add(std::move(sighting));
    }
  }
  /// The two halves of `report`, for events that are costly to describe.
  bool isNew(uint64_t key, size_t kind, uint32_t circumstances, uint16_t traits,
             uint16_t otherTraits) {
    const uint64_t facts = uint64_t{circumstances} << 32U | uint64_t{traits} << 16U | otherTraits;
    const uint64_t hash = mix(mix(key, kind), facts);
    // A whole group often has the same to report.
    return std::exchange(lastReported_, hash) != hash && reported_.insert(hash).second;
  }
  void add(Sighting sighting) {
    sighting.key = mix(sighting.key, sighting.event.index());
    sighting.circumstances |= offPath_ ? kOffPath : 0;
    result.sightings.push_back(std::move(sighting));
  }

  void shortcutAt(uint32_t site, Shortcut::Kind kind) { result.shortcuts.insert({kind, site}); }
  /// At the instruction that runs.
  void shortcut(Shortcut::Kind kind, uint32_t text = kNone) {
    result.shortcuts.insert({kind, program_.instructions[current].site, text});
  }
  /// From here on the run may do what the program cannot.
  void leavePath() { offPath_ = true; }
  [[nodiscard]] bool offPath() const { return offPath_; }
  /// Nothing is known of what follows the accesses made in these steps.
  void loseOrder(uint32_t first, uint32_t last) {
    unordered_ = {std::min(unordered_.first, first), std::max(unordered_.second, last)};
  }
  [[nodiscard]] bool orderIsLost(uint32_t at) const {
    return unordered_.first <= at && at <= unordered_.second;
  }

  void stop(RunResult::End end) {
    result.end = end;
    stopped_ = true;
  }
  [[nodiscard]] bool stopped() const { return stopped_; }

private:
  const Program &program_;
  std::unordered_set<uint64_t> reported_;
  uint64_t lastReported_ = 0;
  std::pair<uint32_t, uint32_t> unordered_{UINT32_MAX, 0};
  bool offPath_ = false;
  bool stopped_ = false;
};

} // namespace smemlint::execute
