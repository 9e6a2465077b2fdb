#pragma once

#include "smemlint/execute/run.h"

namespace smemlint::search {

using namespace execute;

/// What the runs of one kernel have covered, and what they still might.
class Progress {
public:
  Progress(const Graph &graph, const LoopShapes &shapes);

  [[nodiscard]] const Coverage &coverage() const { return coverage_; }
  /// Returns whether the run covered anything new.
  bool add(const Coverage &run);
  /// A side counts as impossible if every attempt to take it was proved vain.
  void noteAttempt(uint32_t branch, bool side, bool provedVain) {
    (provedVain ? refuted_ : unrefuted_)[branch] |= sideBit(side);
  }

  /// Whether taking this side could reach shared memory or a barrier that no run has reached, or
  /// give a loop that touches shared memory its second trip.
  [[nodiscard]] bool isWorthTaking(uint32_t branch, bool side) const;
  [[nodiscard]] bool leadsToUnreached(uint32_t branch, bool side) const;
  [[nodiscard]] bool dataHidesWork() const { return hasSideWorthTaking(kOnData); }
  /// Whether no side of any branch is still worth taking.
  [[nodiscard]] bool isComplete() const { return !hasSideWorthTaking(0); }
  /// Whether a loop with a barrier and shared stores has had no second trip, though inputs bound
  /// it.
  [[nodiscard]] bool lacksSecondTrip() const;
  /// The branches on data that store to shared memory in a loop that has had no second trip, the
  /// last first. What they store may be the flag that ends it.
  [[nodiscard]] std::vector<uint32_t> branchesThatMayEndLoops() const;
  /// Whether some access was reached only with addresses that had to be dropped.
  [[nodiscard]] bool hasUnresolvedAccess() const { return !unresolved().empty(); }
  /// The branches, with their sides, behind which no run has reached shared memory or a barrier.
  [[nodiscard]] std::vector<std::pair<uint32_t, bool>> obstacles() const;
  /// Those instructions, in order.
  [[nodiscard]] std::set<uint32_t> unreachedBehind(uint32_t branch, bool side) const;
  /// No input takes that side.
  void refute(uint32_t branch, bool side) {
    refuted_[branch] |= sideBit(side);
    unrefuted_[branch] &= ~sideBit(side);
  }
  [[nodiscard]] std::set<uint32_t> unresolved() const;

private:
  [[nodiscard]] bool isImpossible(uint32_t branch, bool side) const {
    return (refuted_[branch] & ~unrefuted_[branch] & sideBit(side)) != 0;
  }
  /// Among the branches whose coverage has all bits of `state`.
  [[nodiscard]] bool hasSideWorthTaking(uint8_t state) const;
  [[nodiscard]] bool isOpen(uint32_t branch, bool side) const;
  [[nodiscard]] bool mayRepeatLoop(uint32_t branch, bool side) const;
  void collectUnreached(uint32_t start, std::vector<bool> &seen, std::set<uint32_t> &work) const;

  const Graph &graph_;
  const program::Program &program_;
  const LoopShapes &shapes_;
  Coverage coverage_;
  std::vector<uint8_t> refuted_;
  std::vector<uint8_t> unrefuted_;
};

} // namespace smemlint::search
