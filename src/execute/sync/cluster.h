#pragma once

#include "execute/detect/detector.h"

namespace smemlint::execute {

/// The barrier of a cluster, and the lifetimes of its blocks.
class Cluster : Part {
public:
  Cluster(const Part &run, Detector &detector)
      : Part(run), detector_(detector), arrivals_(geometry_.size()) {}

  void arrive(const Instruction &instruction);
  void wait();
  /// Ends the phase if every thread has arrived or exited.
  void complete();
  void checkRemoteAccesses();

private:
  Detector &detector_;
  std::vector<uint32_t> arrivals_; ///< By thread.
  std::vector<ThreadId> waiting_;
  Clocks::Meeting meeting_;
  Clocks::Snapshot completed_;
  uint32_t phase_ = 0;
  bool anyArrived_ = false;
};

} // namespace smemlint::execute
