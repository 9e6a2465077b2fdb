#include "execute/machine/machine.h"

#include <algorithm>

namespace smemlint::execute {

using program::Reduction;

void Machine::block(ThreadId thread) {
  threads_[thread].blocked = true;
  threads_[thread].waitsAt = current_;
}

void Machine::unblock(ThreadId thread) {
  threads_[thread].blocked = false;
  someoneWoke_ = true;
}

void Machine::arrive(const Instruction &instruction) {
  const Lanes ids = read(instruction.operands[0]);
  const Lanes counts = read(instruction.operands[1]);
  const bool votes = instruction.operands.size() > 2 && movesValues();
  const Lanes predicate = votes ? read(instruction.operands[2]) : Lanes{};
  const bool waits = !instruction.has(program::kNoWait);
  const bool isUsers = !inCollective();
  charge(group_.threads.size() * 4);
  fruitlessTests_ = 0;
  for (const ThreadId thread : group_.threads) {
    BlockState &state = blocks_[rankOf(thread)];
    const uint64_t id = number(ids[thread]);
    const uint64_t count = number(counts[thread]);
    const bool whole =
        count == 0 || (id == 0 && count == rankStride_ && waits && state.named.empty());
    Barrier &barrier = whole ? state.whole : state.named[id];
    if (barrier.arrived++ == 0) {
      barrier.control = group_.control;
      barrier.earlierSightings = result_.sightings.size();
    }
    barrier.control.assumed = std::max(barrier.control.assumed, group_.control.assumed);
    order_.clocks.release(thread, barrier.meeting);
    threads_[thread].barrierStep = isUsers ? step_ : threads_[thread].barrierStep;
    if (votes) {
      barrier.votes += decideTruth(predicate, thread) ? 1 : 0;
      barrier.taint |= predicate[thread].taint;
    }
    if (waits) {
      block(thread);
      barrier.waiting.push_back(thread);
    }
    // The hardware counts whole warps.
    if (!whole && thread % rankStride_ == blockThreads_ - 1) {
      barrier.arrived += rankStride_ - blockThreads_;
    }
    if (whole) {
      completeWholeBarrier(state);
    } else if (barrier.arrived >= count) {
      completeBarrier(barrier);
      barrier.meeting = {};
    }
  }
}

void Machine::completeBarrier(Barrier &barrier) {
  const Clocks::Snapshot snapshot = barrier.meeting.snapshot();
  // A count of data says nothing of what the data's author knows about it.
  const auto taint =
      static_cast<uint16_t>(barrier.taint | ((barrier.taint & kData) != 0 ? kAssumed : 0));
  for (const ThreadId thread : barrier.waiting) {
    order_.clocks.adopt(thread, snapshot);
    unblock(thread);
    const Instruction &instruction = program_.instructions[threads_[thread].waitsAt];
    if (!instruction.results.empty()) {
      const auto reduction = static_cast<Reduction>(instruction.detail);
      const uint64_t value = reduction == Reduction::All   ? barrier.votes == barrier.arrived
                             : reduction == Reduction::Any ? barrier.votes != 0
                                                           : barrier.votes;
      registers_.writeLanes(instruction.results[0], false)[thread] = {.bits = value,
                                                                      .taint = taint};
    }
  }
  barrier.waiting.clear();
  barrier.arrived = 0;
  barrier.votes = 0;
  barrier.taint = 0;
}

void Machine::completeWholeBarrier(BlockState &block) {
  Barrier &barrier = block.whole;
  if (barrier.waiting.empty() || barrier.arrived < block.live) {
    return;
  }
  const ThreadId first = barrier.waiting.front();
  const uint32_t here = threads_[first].waitsAt;
  const auto elsewhere = std::ranges::find_if(barrier.waiting, [&](ThreadId thread) {
    const uint32_t there = threads_[thread].waitsAt;
    return there != here && !program_.instructions[here].has(program::kUnaligned) &&
           !program_.instructions[there].has(program::kUnaligned);
  });
  if (!approximate_ && (elsewhere != barrier.waiting.end() || block.ranToEnd)) {
    // What went wrong while some threads were waiting is an effect of their parting.
    auto &sightings = result_.sightings;
    const auto since = sightings.begin() + static_cast<ptrdiff_t>(barrier.earlierSightings);
    sightings.erase(std::remove_if(since, sightings.end(),
                                   [](const Sighting &sighting) {
                                     return std::holds_alternative<Race>(sighting.event) ||
                                            std::holds_alternative<UninitializedRead>(
                                                sighting.event);
                                   }),
                    sightings.end());
  }
  Divergence divergence{.instruction = here, .waiting = describe(first)};
  if (elsewhere != barrier.waiting.end()) {
    divergence.kind = Divergence::Kind::OtherBarrier;
    divergence.absent = describe(*elsewhere);
    divergence.otherInstruction = threads_[*elsewhere].waitsAt;
    reportDivergence(divergence, barrier.control, false);
  } else if (block.ranToEnd) {
    divergence.absent = describe(*block.ranToEnd);
    reportDivergence(divergence, barrier.control, block.exitAssumed);
  }
  if (ranks_ == 1 && barrier.waiting.size() == live_) {
    order_.settledStep = step_;
  }
  completeBarrier(barrier);
}

void Machine::reportDivergence(Divergence divergence, const Control &control, bool assumed) {
  if (approximate_) {
    return;
  }
  if (control.splitBlock != kNone) {
    divergence.branchSite = program_.blocks[control.splitBlock].exitSite;
  }
  report({.event = divergence,
          .key = divergence.instruction,
          .instruction = divergence.instruction,
          .assumedControl = assumed || control.assumed != 0});
  approximate_ = true;
  if (divergence.kind == Divergence::Kind::OtherBarrier) {
    unorderedUntil_ = UINT32_MAX;
  }
}

/// Names the wait most likely to be the cause: the others usually wait for the threads at that one.
void Machine::reportDeadlock() {
  std::vector<const Group *> stuck;
  for (const std::vector<Group> *groups : {&testing_, &blocked_}) {
    for (const Group &group : *groups) {
      stuck.push_back(&group);
    }
  }
  const auto waitOf = [&](const Group *group) { return threads_[group->threads.front()].waitsAt; };
  const Group *cause = std::ranges::min(stuck, {}, [&](const Group *group) {
    const Instruction &wait = program_.instructions[waitOf(group)];
    const bool whole = wait.op == program::Op::Barrier && wait.operands[1] == Operand::constant(0);
    return std::pair(whole, waitOf(group));
  });
  if (approximate_) {
    result_.gaps.insert("cannot tell what ends the wait at " +
                        placeOf(program_.siteOf(waitOf(cause))));
  }

  reportDivergence({.kind = Divergence::Kind::NeverCompletes,
                    .instruction = waitOf(cause),
                    .waiting = describe(cause->threads.front())},
                   cause->control, (result_.taints & (kAssumed | kData)) != 0);
}

void Machine::arriveAtCluster(const Instruction &instruction) {
  for (const ThreadId thread : group_.threads) {
    ++threads_[thread].clusterArrivals;
    ++cluster_.arrived;
    threads_[thread].barrierStep = step_;
    if (!instruction.has(program::kRelaxed)) {
      order_.clocks.release(thread, cluster_.meeting);
    }
  }
  completeClusterBarrier();
}

void Machine::waitForCluster() {
  for (const ThreadId thread : group_.threads) {
    if (threads_[thread].clusterArrivals <= clusterPhase_) {
      order_.clocks.acquire(thread, clusterCompleted_);
    } else {
      block(thread);
      cluster_.waiting.push_back(thread);
    }
  }
}

void Machine::completeClusterBarrier() {
  if (cluster_.arrived == 0 || std::ranges::any_of(threads_, [&](const ThreadState &thread) {
        return !thread.exited && thread.clusterArrivals <= clusterPhase_;
      })) {
    return;
  }
  ++clusterPhase_;
  clusterCompleted_ = cluster_.meeting.snapshot();
  for (const ThreadId thread : cluster_.waiting) {
    order_.clocks.acquire(thread, clusterCompleted_);
    unblock(thread);
  }
  cluster_.waiting.clear();
  cluster_.arrived = 0;
}

/// An access to another block must come before the exit of one of that block's threads.
void Machine::checkRemoteAccesses() {
  // A block that polls may be waiting for the very atomic, though nothing orders the two.
  const bool polls = std::ranges::any_of(shapes_.loops, &LoopShape::polls);
  for (const auto &[who, access] : remoteAccesses_) {
    const auto &[record, offset] = access;
    const uint32_t owner = who.second;
    bool awaited = approximate_ || (polls && record.has(Record::kAtomic));
    for (uint32_t thread = 0; thread < blockThreads_ && !awaited; ++thread) {
      awaited = order_.clocks.knows(owner * rankStride_ + thread, {record.thread, record.clock});
    }
    if (!awaited) {
      report({.event = ExitedBlockAccess{describe(record, static_cast<int64_t>(offset), 0), owner},
              .key = record.instruction,
              .instruction = record.instruction,
              .assumedControl = record.has(Record::kAssumedControl)});
    }
  }
}

void Machine::fence(const Instruction &instruction) {
  charge(group_.threads.size() * 4);
  for (const ThreadId thread : group_.threads) {
    if (instruction.op == program::Op::ProxyFence) {
      order_.clocks.release(thread, proxyFenced_);
      continue;
    }
    ThreadState &state = threads_[thread];
    order_.clocks.acquire(thread, state.seen);
    state.seen.reset();
    state.fenced = order_.clocks.release(thread);
  }
}

void Machine::publish(const Instruction &instruction, ThreadId thread, const Place &place) {
  if (instruction.has(program::kRelease)) {
    order_.clocks.release(thread, place.storage->published[place.offset]);
  } else if (isStrong(instruction) && threads_[thread].fenced) {
    place.storage->published[place.offset].add(*threads_[thread].fenced);
  }
}

void Machine::observe(const Instruction &instruction, ThreadId thread, const Place &place) {
  if (!isStrong(instruction)) {
    return;
  }
  const auto published = place.storage->published.find(place.offset);
  if (published == place.storage->published.end()) {
    return;
  }
  charge(threads_.size() / 16);
  if (instruction.has(program::kAcquire)) {
    order_.clocks.acquire(thread, published->second.snapshot());
  } else {
    threads_[thread].seen = published->second.snapshot();
  }
}

} // namespace smemlint::execute
