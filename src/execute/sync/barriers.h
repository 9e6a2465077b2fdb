#pragma once

#include "execute/detect/detector.h"
#include "execute/values/evaluator.h"

namespace smemlint::execute {

/// The barriers of each block: the whole block's, and the counted ones.
class Barriers : Part {
public:
  Barriers(const Part &run, Evaluator &values, Detector &detector)
      : Part(run), values_(values), detector_(detector),
        blocks_(geometry_.ranks, {.live = geometry_.blockThreads}) {}

  void arrive(const Instruction &instruction);
  /// The running group has exited.
  void noteExit();
  /// No thread can move.
  void reportDeadlock();

private:
  struct Barrier {
    Clocks::Meeting meeting;
    std::vector<ThreadId> waiting;
    uint32_t arrived = 0;
    uint32_t votes = 0;
    uint16_t taint = 0;
    Control control;             ///< Of the first to arrive.
    size_t earlierSightings = 0; ///< How many there were when it did.
  };

  struct BlockState {
    Barrier whole;
    std::map<uint64_t, Barrier> named;
    uint32_t live = 0;
    std::optional<ThreadId> ranToEnd; ///< A thread that exited with no explicit `return`.
    bool exitAssumed = false;
  };

  void completeBarrier(Barrier &barrier);
  void completeWholeBarrier(BlockState &block);
  void reportDivergence(Divergence divergence, const Control &control, bool assumed);

  Evaluator &values_;
  Detector &detector_;
  std::vector<BlockState> blocks_;
};

} // namespace smemlint::execute
