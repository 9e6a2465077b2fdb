#pragma once

#include "execute/detect/detector.h"

namespace smemlint::execute {

/// Fences, and the release and acquire patterns that they form with relaxed operations.
class Fences : Part {
public:
  Fences(const Part &run, Detector &detector)
      : Part(run), detector_(detector), threads_(geometry_.size()) {}

  void fence(const Instruction &instruction);
  /// A write and a read of shared memory, which signal if they are strong.
  void publish(const Instruction &instruction, ThreadId thread, const Place &place);
  void observe(const Instruction &instruction, ThreadId thread, const Place &place);

  /// A relaxed signal passes on only what came before the thread's last fence.
  void release(ThreadId thread, Clocks::Meeting &meeting, bool relaxed);
  /// What a relaxed wait sees counts only from the thread's next fence.
  void acquire(ThreadId thread, const Clocks::Snapshot &snapshot, bool relaxed);
  void noteInitialised(ThreadId thread, Epoch mbarrier);

private:
  struct ThreadState {
    std::optional<Clocks::View> fenced; ///< What a relaxed signal would now publish.
    Clocks::Snapshot seen;              ///< What a fence would now acquire.
    Clocks::Snapshot lastSeen;
    std::vector<Epoch> initialised; ///< Its mbarriers, of which the first few have been fenced.
    size_t fencedInitialised = 0;
  };

  Detector &detector_;
  std::vector<ThreadState> threads_;
};

} // namespace smemlint::execute
