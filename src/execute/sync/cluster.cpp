#include "execute/sync/cluster.h"

#include <algorithm>

namespace smemlint::execute {

void Cluster::arrive(const Instruction &instruction) {
  for (const ThreadId thread : group_.threads) {
    ++arrivals_[thread];
    anyArrived_ = true;
    detector_.milestones[thread].barrierStep = step_;
    if (!instruction.has(kRelaxed)) {
      detector_.order.clocks.release(thread, meeting_);
    }
  }
  complete();
}

void Cluster::wait() {
  for (const ThreadId thread : group_.threads) {
    if (arrivals_[thread] <= phase_) {
      detector_.order.clocks.acquire(thread, completed_);
    } else {
      scheduler_.block(thread, current_);
      waiting_.push_back(thread);
    }
  }
}

void Cluster::complete() {
  for (uint32_t thread = 0; anyArrived_ && thread < arrivals_.size(); ++thread) {
    if (!scheduler_[thread].exited && arrivals_[thread] <= phase_) {
      return;
    }
  }
  if (!anyArrived_) {
    return;
  }
  ++phase_;
  completed_ = meeting_.snapshot();
  for (const ThreadId thread : waiting_) {
    detector_.order.clocks.acquire(thread, completed_);
    scheduler_.unblock(thread);
  }
  waiting_.clear();
  anyArrived_ = false;
}

/// An access to another block must come before the exit of one of that block's threads.
void Cluster::checkRemoteAccesses() {
  // A block that polls may be waiting for the very atomic, though nothing orders the two.
  const bool polls = std::ranges::any_of(shapes_.loops, &LoopShape::polls);
  for (const auto &[who, access] : detector_.remoteAccesses) {
    const auto &[record, offset] = access;
    const uint32_t owner = who.second;
    bool awaited = polls && record.has(Record::kAtomic);
    for (uint32_t thread = 0; thread < geometry_.blockThreads && !awaited; ++thread) {
      awaited = detector_.order.clocks.knows(owner * geometry_.rankStride + thread,
                                             {record.thread, record.clock});
    }
    if (!awaited) {
      journal_.report(
          {.event = ExitedBlockAccess{detector_.describe(record, static_cast<int64_t>(offset), 0),
                                      owner},
           .key = record.instruction,
           .instruction = record.instruction,
           .circumstances = record.has(Record::kAssumedControl) ? kUnderAssumption : 0U});
    }
  }
}

} // namespace smemlint::execute
