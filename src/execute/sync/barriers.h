#pragma once

#include "execute/detect/detector.h"
#include "execute/values/evaluator.h"
#include "smemlint/program/targets.h"

namespace smemlint::execute {

/// The numbered barriers of each block. They count warps, and a warp arrives once all its lanes
/// have arrived or exited.
class Barriers : Part {
public:
  Barriers(const Part &run, Evaluator &values, Detector &detector);

  void arrive(const Instruction &instruction);
  /// The running group has exited.
  void noteExit();
  /// No thread can move. Without a `cause`, one of the waits is named.
  void reportDeadlock(const std::optional<Divergence> &cause);
  /// A hash of the warps that have arrived.
  [[nodiscard]] uint64_t fingerprint() const;

private:
  static constexpr uint32_t kMostWarps = kMostThreads / kWarpSize;

  /// The lanes of a warp that wait for its others.
  struct Gathering {
    uint32_t lanes = 0;
    uint32_t votes = 0;
    uint32_t count = 0; ///< The threads that they ask for, or 0 for all.
  };

  /// One use of a barrier, from the first arrival until it completes.
  struct Round {
    Clocks::Meeting meeting;
    std::vector<ThreadId> waiting;
    uint32_t warps = 0; ///< As a mask.
    uint32_t arrived = 0;
    uint32_t expected = 0;
    uint32_t voters = 0;
    uint32_t votes = 0;
    uint16_t taint = 0;
    bool forAll = false;            ///< It waits for the whole block, less the warps that exit.
    bool counted = false;           ///< Some warp has stated a count.
    bool anyGoesOn = false;         ///< Some warp has arrived without waiting.
    std::optional<Control> control; ///< Of the first to arrive.
    size_t earlierSightings = 0;    ///< How many there were when it did.
  };

  struct Barrier {
    std::array<Gathering, kMostWarps> gatherings;
    Round round;
    Epoch completed; ///< Counts the rounds.
  };

  struct BlockState {
    std::map<uint64_t, Barrier> barriers;
    std::array<uint32_t, kMostWarps> exitedLanes{};
    uint32_t exitedWarps = 0;
    std::optional<Clocks::Meeting> exits;
    std::optional<ThreadId> ranToEnd; ///< A thread that exited with no explicit `return`.
    bool exitAssumed = false;
  };

  uint64_t checkedId(const Value &id, ThreadId thread);
  uint32_t checkedCount(const Instruction &instruction, const Value &count, ThreadId thread);
  void reportOperand(Divergence::Kind kind, const Value &operand, ThreadId thread);
  void admitIfGathered(uint32_t rank, uint64_t id, Barrier &barrier, uint32_t warp);
  void completeIfReady(BlockState &block, Barrier &barrier);
  void checkConvergence(const BlockState &block, const Round &round);
  void resume(const Round &round, const Clocks::Snapshot &snapshot);
  void reportDivergence(Divergence divergence, const Control &control, bool assumed);

  Evaluator &values_;
  Detector &detector_;
  std::vector<BlockState> blocks_;
};

} // namespace smemlint::execute
