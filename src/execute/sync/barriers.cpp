#include "execute/sync/barriers.h"

#include <algorithm>

namespace smemlint::execute {

void Barriers::arrive(const Instruction &instruction) {
  const Lanes ids = values_.read(instruction.operands[0]);
  const Lanes counts = values_.read(instruction.operands[1]);
  const bool votes = instruction.operands.size() > 2 && movesValues();
  const Lanes predicate = votes ? values_.read(instruction.operands[2]) : Lanes{};
  const bool waits = !instruction.has(kNoWait);
  const bool isUsers = !inCollective();
  charge(group_.threads.size() * 4);
  for (const ThreadId thread : group_.threads) {
    BlockState &state = blocks_[geometry_.rankOf(thread)];
    const uint64_t id = values_.number(ids[thread]);
    const uint64_t count = values_.number(counts[thread]);
    const bool whole =
        count == 0 || (id == 0 && count == geometry_.rankStride && waits && state.named.empty());
    // Which arrivals at a counted barrier meet can depend on the order of the threads.
    journal_.restOn(whole ? 0 : kOrder);
    Barrier &barrier = whole ? state.whole : state.named[id];
    if (barrier.arrived++ == 0) {
      barrier.control = group_.control;
      barrier.earlierSightings = journal_.result.sightings.size();
    }
    barrier.control.assumed = std::max(barrier.control.assumed, group_.control.assumed);
    detector_.order.clocks.release(thread, barrier.meeting);
    detector_.milestones[thread].barrierStep =
        isUsers ? step_ : detector_.milestones[thread].barrierStep;
    if (votes) {
      barrier.votes += values_.decideTruth(predicate, thread) ? 1 : 0;
      barrier.taint |= predicate[thread].taint;
    }
    if (waits) {
      scheduler_.block(thread, current_);
      barrier.waiting.push_back(thread);
    }
    // The hardware counts whole warps.
    if (!whole && thread % geometry_.rankStride == geometry_.blockThreads - 1) {
      barrier.arrived += geometry_.rankStride - geometry_.blockThreads;
    }
    if (whole) {
      completeWholeBarrier(state);
    } else if (barrier.arrived >= count) {
      completeBarrier(barrier);
      barrier.meeting = {};
    }
  }
}

void Barriers::completeBarrier(Barrier &barrier) {
  const Clocks::Snapshot snapshot = barrier.meeting.snapshot();
  // A count of data says nothing of what the data's author knows about it.
  const auto taint =
      static_cast<uint16_t>(barrier.taint | ((barrier.taint & kData) != 0 ? kAssumed : 0));
  for (const ThreadId thread : barrier.waiting) {
    detector_.order.clocks.adopt(thread, snapshot);
    scheduler_.unblock(thread);
    const Instruction &instruction = program_.instructions[scheduler_[thread].waitsAt];
    if (!instruction.results.empty()) {
      const auto reduction = static_cast<Reduction>(instruction.detail);
      const uint64_t value = reduction == Reduction::All   ? barrier.votes == barrier.arrived
                             : reduction == Reduction::Any ? barrier.votes != 0
                                                           : barrier.votes;
      values_.writeSomeLanes(instruction.results[0])[thread] = {.bits = value, .taint = taint};
    }
  }
  barrier.waiting.clear();
  barrier.arrived = 0;
  barrier.votes = 0;
  barrier.taint = 0;
}

void Barriers::completeWholeBarrier(BlockState &block) {
  Barrier &barrier = block.whole;
  if (barrier.waiting.empty() || barrier.arrived < block.live) {
    return;
  }
  const ThreadId first = barrier.waiting.front();
  const uint32_t here = scheduler_[first].waitsAt;
  const auto elsewhere = std::ranges::find_if(barrier.waiting, [&](ThreadId thread) {
    const uint32_t there = scheduler_[thread].waitsAt;
    return there != here && !program_.instructions[here].has(kUnaligned) &&
           !program_.instructions[there].has(kUnaligned);
  });
  if (elsewhere != barrier.waiting.end() || block.ranToEnd) {
    for (Sighting &sighting :
         std::span(journal_.result.sightings).subspan(barrier.earlierSightings)) {
      sighting.circumstances |= kOutOfStep;
    }
  }
  Divergence divergence{.instruction = here, .waiting = geometry_.describe(first)};
  if (elsewhere != barrier.waiting.end()) {
    divergence.kind = Divergence::Kind::OtherBarrier;
    divergence.absent = geometry_.describe(*elsewhere);
    divergence.otherInstruction = scheduler_[*elsewhere].waitsAt;
    reportDivergence(divergence, barrier.control, false);
  } else if (block.ranToEnd) {
    divergence.absent = geometry_.describe(*block.ranToEnd);
    reportDivergence(divergence, barrier.control, block.exitAssumed);
  }
  detector_.outOfStep = elsewhere != barrier.waiting.end() || block.ranToEnd;
  if (geometry_.ranks == 1 && barrier.waiting.size() == scheduler_.live()) {
    detector_.order.settledStep = step_;
  }
  completeBarrier(barrier);
}

/// Names the wait most likely to be the cause: the others usually wait for the threads at that one.
void Barriers::reportDeadlock() {
  const std::vector<const Group *> stuck = scheduler_.stuckGroups();
  const auto waitOf = [&](const Group *group) {
    return scheduler_[group->threads.front()].waitsAt;
  };
  const Group *cause = std::ranges::min(stuck, {}, [&](const Group *group) {
    const Instruction &wait = program_.instructions[waitOf(group)];
    const bool whole = wait.op == Op::Barrier && wait.operands[1] == Operand::constant(0);
    return std::pair(whole, waitOf(group));
  });
  if (journal_.offPath()) {
    journal_.shortcutAt(program_.instructions[waitOf(cause)].site, Shortcut::Kind::UnknownWait);
  }
  reportDivergence({.kind = Divergence::Kind::NeverCompletes,
                    .instruction = waitOf(cause),
                    .waiting = geometry_.describe(cause->threads.front())},
                   cause->control, (journal_.result.taints & (kAssumed | kData)) != 0);
}

void Barriers::reportDivergence(Divergence divergence, const Control &control, bool assumed) {
  if (control.splitBlock != kNone) {
    divergence.branchSite = program_.blocks[control.splitBlock].exitSite;
  }
  journal_.report({.event = divergence,
                   .key = divergence.instruction,
                   .instruction = divergence.instruction,
                   .circumstances = (assumed || control.assumed != 0 ? kUnderAssumption : 0U) |
                                    (detector_.outOfStep ? kOutOfStep : 0U)});
}

void Barriers::noteExit() {
  for (const ThreadId thread : group_.threads) {
    BlockState &block = blocks_[geometry_.rankOf(thread)];
    --block.live;
    if (!scheduler_[thread].returned && !block.ranToEnd) {
      block.ranToEnd = thread;
      block.exitAssumed = underAssumption();
    }
    // A barrier does not wait for threads that have exited, so it comes after all that they did.
    detector_.order.clocks.release(thread, block.whole.meeting);
  }
  for (BlockState &block : blocks_) {
    completeWholeBarrier(block);
  }
}

} // namespace smemlint::execute
