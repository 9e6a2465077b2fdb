#include "execute/sync/barriers.h"

#include <algorithm>
#include <utility>

namespace smemlint::execute {

namespace {

constexpr uint64_t kBarriersPerBlock = 16;

} // namespace

Barriers::Barriers(const Part &run, Evaluator &values, Detector &detector)
    : Part(run), values_(values), detector_(detector) {
  BlockState block;
  if (const uint32_t lanes = geometry_.blockThreads % kWarpSize; lanes != 0) {
    block.exitedLanes[geometry_.blockThreads / kWarpSize] = UINT32_MAX << lanes;
  }
  blocks_.assign(geometry_.ranks, block);
}

void Barriers::reportOperand(Divergence::Kind kind, const Value &operand, ThreadId thread) {
  if ((operand.taint & kData) != 0) {
    return;
  }
  reportDivergence({.kind = kind,
                    .instruction = current_,
                    .waiting = geometry_.describe(thread),
                    .operand = values_.number(operand)},
                   {.assumed = group_.control.assumed}, (operand.taint & kAssumed) != 0);
}

uint64_t Barriers::checkedId(const Value &id, ThreadId thread) {
  const uint64_t number = values_.number(id);
  if (number >= kBarriersPerBlock) {
    reportOperand(Divergence::Kind::BadId, id, thread);
  }
  return number;
}

uint32_t Barriers::checkedCount(const Instruction &instruction, const Value &count,
                                ThreadId thread) {
  const uint64_t number = values_.number(count);
  if (number % kWarpSize != 0 || (number == 0 && instruction.has(kNoWait))) {
    reportOperand(Divergence::Kind::BadCount, count, thread);
  }
  return static_cast<uint32_t>((number + kWarpSize - 1) / kWarpSize * kWarpSize);
}

void Barriers::arrive(const Instruction &instruction) {
  const Lanes ids = values_.read(instruction.operands[0]);
  const Lanes counts = values_.read(instruction.operands[1]);
  const bool votes = instruction.operands.size() > 2 && movesValues();
  const Lanes predicate = votes ? values_.read(instruction.operands[2]) : Lanes{};
  const bool isUsers = !inCollective();
  charge(group_.threads.size() * 4);
  const auto gather = [&](Threads lanes) {
    const ThreadId first = lanes.front();
    const uint32_t rank = geometry_.rankOf(first);
    const uint32_t warp = first % geometry_.rankStride / kWarpSize;
    const uint64_t id = checkedId(ids[first], first);
    Barrier &barrier = blocks_[rank].barriers[id];
    Round &round = barrier.round;
    if (!round.control) {
      round.control = group_.control;
      round.earlierSightings = journal_.result.sightings.size();
    }
    round.control->assumed = std::max(round.control->assumed, group_.control.assumed);
    Gathering &gathering = barrier.gatherings[warp];
    gathering.count = checkedCount(instruction, counts[first], first);
    for (const ThreadId thread : lanes) {
      gathering.lanes |= laneBit(thread);
      scheduler_.block(thread, current_);
      if (isUsers) {
        detector_.milestones[thread].barrierStep = step_;
      }
      if (votes) {
        gathering.votes |= values_.decideTruth(predicate, thread) ? laneBit(thread) : 0;
        round.taint |= predicate[thread].taint;
      }
    }
    admitIfGathered(rank, id, barrier, warp);
  };
  const size_t together = ids.uniform() && counts.uniform() ? kWarpSize : 1;
  for (const Threads warp : warpsOf(group_.threads)) {
    for (size_t lane = 0; lane < warp.size(); lane += together) {
      gather(warp.subspan(lane, std::min(together, warp.size())));
    }
  }
}

void Barriers::admitIfGathered(uint32_t rank, uint64_t id, Barrier &barrier, uint32_t warp) {
  BlockState &block = blocks_[rank];
  const Gathering gathering = barrier.gatherings[warp];
  if (gathering.lanes == 0 || (gathering.lanes | block.exitedLanes[warp]) != UINT32_MAX) {
    return;
  }
  barrier.gatherings[warp] = {};
  Round &round = barrier.round;
  Clocks &clocks = detector_.order.clocks;
  const uint32_t first = rank * geometry_.rankStride + warp * kWarpSize;
  const uint32_t expected = gathering.count == 0 ? geometry_.rankStride : gathering.count;
  // In another order, a warp that has not heard of the last round could have been part of it.
  const bool couldBeEarly =
      barrier.completed.clock != 0 &&
      !clocks.knows(first + std::countr_zero(gathering.lanes), barrier.completed);
  journal_.restOn(couldBeEarly || (round.arrived != 0 && round.expected != expected) ? kOrder : 0);

  for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
    const auto thread = static_cast<ThreadId>(first + lane);
    if ((gathering.lanes & laneBit(thread)) == 0) {
      round.meeting.add(clocks.now(thread));
      continue;
    }
    clocks.release(thread, round.meeting);
    if (program_.instructions[scheduler_[thread].waitsAt].has(kNoWait)) {
      round.anyGoesOn = true;
      scheduler_.unblock(thread);
    } else {
      round.waiting.push_back(thread);
    }
  }
  round.warps |= 1U << warp;
  round.arrived += kWarpSize;
  round.expected = expected;
  round.voters += std::popcount(gathering.lanes);
  round.votes += std::popcount(gathering.votes);
  round.counted |= gathering.count != 0;
  round.forAll |= gathering.count == 0 || (id == 0 && expected == geometry_.rankStride);
  completeIfReady(block, barrier);
}

void Barriers::completeIfReady(BlockState &block, Barrier &barrier) {
  const auto warps = static_cast<int>(geometry_.rankStride / kWarpSize);
  const bool allAreIn =
      barrier.round.forAll && std::popcount(barrier.round.warps | block.exitedWarps) == warps;
  if (barrier.round.arrived == 0 || (barrier.round.arrived < barrier.round.expected && !allAreIn)) {
    return;
  }
  Round round = std::exchange(barrier.round, {});
  if (allAreIn && !round.anyGoesOn) {
    checkConvergence(block, round);
    if (geometry_.ranks == 1) {
      detector_.order.settledStep = step_;
    }
  }
  // It does not wait for threads that have exited, so it comes after all that they did.
  if (allAreIn && block.exits) {
    round.meeting.add(block.exits->snapshot());
  }
  if (barrier.completed.clock++ == 0) {
    barrier.completed.agent = detector_.order.clocks.newAgent();
  }
  round.meeting.add(barrier.completed);
  resume(round, round.meeting.snapshot());
}

void Barriers::resume(const Round &round, const Clocks::Snapshot &snapshot) {
  // A count of data says nothing of what the data's author knows about it.
  const auto taint =
      static_cast<uint16_t>(round.taint | ((round.taint & kData) != 0 ? kAssumed : 0));
  for (const ThreadId thread : round.waiting) {
    detector_.order.clocks.adopt(thread, snapshot);
    scheduler_.unblock(thread);
    const Instruction &instruction = program_.instructions[scheduler_[thread].waitsAt];
    if (!instruction.results.empty()) {
      const auto reduction = static_cast<Reduction>(instruction.detail);
      const uint64_t value = reduction == Reduction::All   ? round.votes == round.voters
                             : reduction == Reduction::Any ? round.votes != 0
                                                           : round.votes;
      values_.writeSomeLanes(instruction.results[0])[thread] = {.bits = value, .taint = taint};
    }
  }
}

/// All threads must be at one instruction. Where a count is stated, only those of a warp must.
void Barriers::checkConvergence(const BlockState &block, const Round &round) {
  const auto parted = std::ranges::adjacent_find(round.waiting, [&](ThreadId one, ThreadId other) {
    const uint32_t here = scheduler_[one].waitsAt;
    const uint32_t there = scheduler_[other].waitsAt;
    return here != there && (!round.counted || one / kWarpSize == other / kWarpSize) &&
           !program_.instructions[here].has(kUnaligned) &&
           !program_.instructions[there].has(kUnaligned);
  });
  const bool anyParted = parted != round.waiting.end();
  if (anyParted || block.ranToEnd) {
    for (Sighting &sighting :
         std::span(journal_.result.sightings).subspan(round.earlierSightings)) {
      sighting.circumstances |= kOutOfStep;
    }
    // The finding stands at the barrier that comes first.
    const auto position = [&](ThreadId thread) { return scheduler_[thread].waitsAt; };
    const ThreadId first =
        anyParted ? std::ranges::min(round.waiting, {}, position) : round.waiting.front();
    Divergence divergence{.instruction = position(first), .waiting = geometry_.describe(first)};
    if (anyParted) {
      const ThreadId other = position(parted[0]) != position(first) ? parted[0] : parted[1];
      divergence.kind = Divergence::Kind::OtherBarrier;
      divergence.absent = geometry_.describe(other);
      divergence.otherInstruction = position(other);
    } else {
      divergence.absent = geometry_.describe(*block.ranToEnd);
    }
    reportDivergence(divergence, round.control.value_or(Control{}),
                     !anyParted && block.exitAssumed);
  }
  detector_.outOfStep = anyParted || block.ranToEnd;
}

/// The wait most likely to be the cause is the first that is not for the whole block: the others
/// usually wait for the threads at that one.
void Barriers::reportDeadlock(const std::optional<Divergence> &cause) {
  const auto waitOf = [&](const Group &group) { return scheduler_[group.threads.front()].waitsAt; };
  const Group &stuck =
      *std::ranges::min_element(scheduler_.stuckGroups(), {}, [&](const Group &group) {
        const Instruction &wait = program_.instructions[waitOf(group)];
        const bool whole = wait.op == Op::Barrier && wait.operands[1] == Operand::constant(0);
        return std::tuple(cause && cause->instruction != waitOf(group), whole, waitOf(group));
      });
  if (journal_.offPath()) {
    journal_.shortcutAt(program_.instructions[waitOf(stuck)].site, Shortcut::Kind::UnknownWait);
  }
  reportDivergence(cause.value_or(Divergence{.kind = Divergence::Kind::NeverCompletes,
                                             .instruction = waitOf(stuck),
                                             .waiting = geometry_.describe(stuck.threads.front())}),
                   cause ? Control{.assumed = stuck.control.assumed} : stuck.control,
                   (journal_.result.taints & (kAssumed | kData)) != 0);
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

uint64_t Barriers::fingerprint() const {
  uint64_t hash = 0;
  for (const BlockState &block : blocks_) {
    for (const auto &[id, barrier] : block.barriers) {
      hash = mix(hash, barrier.round.warps);
    }
  }
  return hash;
}

void Barriers::noteExit() {
  for (const Threads lanes : warpsOf(group_.threads)) {
    BlockState &block = blocks_[geometry_.rankOf(lanes.front())];
    const uint32_t warp = lanes.front() % geometry_.rankStride / kWarpSize;
    block.exitedLanes[warp] |= laneBits(lanes);
    block.exitedWarps |= block.exitedLanes[warp] == UINT32_MAX ? 1U << warp : 0;
    if (!block.exits) {
      block.exits.emplace();
    }
    for (const ThreadId thread : lanes) {
      if (!scheduler_[thread].returned && !block.ranToEnd) {
        block.ranToEnd = thread;
        block.exitAssumed = underAssumption();
      }
      detector_.order.clocks.release(thread, *block.exits);
    }
  }
  for (uint32_t rank = 0; rank < geometry_.ranks; ++rank) {
    for (auto &[id, barrier] : blocks_[rank].barriers) {
      for (uint32_t warp = 0; warp < geometry_.rankStride / kWarpSize; ++warp) {
        admitIfGathered(rank, id, barrier, warp);
      }
      completeIfReady(blocks_[rank], barrier);
    }
  }
}

} // namespace smemlint::execute
