#pragma once

#include "execute/detect/detector.h"

namespace smemlint::execute {

/// Fences, and what strong accesses release and acquire.
class Fences : Part {
public:
  Fences(const Part &run, Detector &detector)
      : Part(run), detector_(detector), threads_(geometry_.size()) {}

  void fence(const Instruction &instruction);
  void publish(const Instruction &instruction, ThreadId thread, const Place &place);
  void observe(const Instruction &instruction, ThreadId thread, const Place &place);

private:
  struct ThreadState {
    std::optional<Clocks::View> fenced; ///< What a strong write would now publish.
    Clocks::Snapshot seen;              ///< What a fence would now acquire.
  };

  Detector &detector_;
  std::vector<ThreadState> threads_;
};

} // namespace smemlint::execute
