#pragma once

#include "execute/sync/fences.h"
#include "execute/values/evaluator.h"

namespace smemlint::execute {

/// The blocks of a cluster: their barrier, their addresses and their lifetimes.
class Cluster : Part {
public:
  Cluster(const Part &run, const Layout &layout, Evaluator &values, Detector &detector,
          Fences &fences);

  void arrive(const Instruction &instruction);
  void wait();
  /// Ends the phase if every thread has arrived or exited.
  void complete();
  void checkRemoteAccesses();

  void mapAddresses(const Instruction &instruction);
  Value inBlock(const Value &address, uint32_t rank);
  /// The rank of the block in which an address of this thread lies.
  uint32_t ownerOf(const Value &address, ThreadId thread);
  /// The blocks that a multicast mask names. A mask of all ones names the whole cluster.
  std::vector<uint32_t> ranksIn(const Value &mask);

private:
  /// Whether the cluster has a block of this rank. If it may not be the real cluster, says so.
  bool hasBlock(uint64_t rank);

  const Layout &layout_;
  Evaluator &values_;
  Detector &detector_;
  Fences &fences_;
  std::vector<uint32_t> arrivals_; ///< By thread.
  std::vector<ThreadId> waiting_;
  Clocks::Meeting meeting_;
  Clocks::Snapshot completed_;
  uint32_t phase_ = 0;
  bool anyArrived_ = false;
};

} // namespace smemlint::execute
