#pragma once

#include "execute/detect/detector.h"
#include "execute/values/evaluator.h"

namespace smemlint::execute {

/// What the lanes of a warp do together.
class Warps : Part {
public:
  Warps(const Part &run, Evaluator &values, Detector &detector)
      : Part(run), values_(values), detector_(detector), masks_(geometry_.size()) {}

  void syncWarps(const Instruction &instruction);
  /// Returns whether any lanes go on.
  bool completeWarpSyncs(bool evenIfLanesAreMissing);
  void shuffle(const Instruction &instruction);
  void combineLanes(const Instruction &instruction);

private:
  Value combineWarp(const Instruction &instruction, Threads warp, ThreadId thread, uint32_t mask);

  Evaluator &values_;
  Detector &detector_;
  std::vector<uint32_t> masks_; ///< By thread: that of the `__syncwarp` which it waits at, or 0.
  uint32_t lanesAtWarpSync_ = 0;
};

} // namespace smemlint::execute
