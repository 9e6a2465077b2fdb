#include "execute/sync/warps.h"

#include <algorithm>
#include <utility>

namespace smemlint::execute {

namespace {

/// The lane that `shfl.sync` reads, if it is in range.
std::optional<int> sourceLane(ShuffleMode mode, int lane, uint64_t operand, uint64_t clamp) {
  const auto distance = static_cast<int>(operand % kWarpSize);
  const auto segment = static_cast<int>((clamp >> 8U) % kWarpSize);
  const int first = lane & segment;
  const int last = first | (static_cast<int>(clamp % kWarpSize) & ~segment);
  const int source = mode == ShuffleMode::Up          ? lane - distance
                     : mode == ShuffleMode::Down      ? lane + distance
                     : mode == ShuffleMode::Butterfly ? lane ^ distance
                                                      : first | (distance & ~segment);
  const bool inRange = mode == ShuffleMode::Up ? source >= last : source <= last;
  return inRange ? std::optional(source) : std::nullopt;
}

} // namespace

void Warps::syncWarps(const Instruction &instruction) {
  const Lanes masks = values_.read(instruction.operands[0]);
  const bool isUsers = !inCollective();
  charge(group_.threads.size() * 4);
  for (const ThreadId thread : group_.threads) {
    scheduler_.block(thread, current_);
    masks_[thread] = static_cast<uint32_t>(values_.number(masks[thread])) | laneBit(thread);
    detector_.milestones[thread].warpSyncStep =
        isUsers ? step_ : detector_.milestones[thread].warpSyncStep;
    maskTaints_[thread] = masks[thread].taint;
    ++lanesAtWarpSync_;
  }
  completeWarpSyncs(false);
}

bool Warps::completeWarpSyncs(bool evenIfLanesAreMissing) {
  const uint32_t before = lanesAtWarpSync_;
  std::vector<ThreadId> lanes;
  for (uint32_t thread = 0; thread < geometry_.size() && lanesAtWarpSync_ != 0; ++thread) {
    const uint32_t mask = masks_[thread];
    if (mask == 0) {
      continue;
    }
    lanes.clear();
    std::optional<ThreadId> missing;
    for (uint32_t rest = mask; rest != 0; rest &= rest - 1) {
      const auto lane =
          static_cast<ThreadId>(thread / kWarpSize * kWarpSize + std::countr_zero(rest));
      if (masks_[lane] != 0) {
        lanes.push_back(lane);
      } else if (!missing && !scheduler_[lane].exited) {
        missing = lane;
      }
    }
    if (missing && !evenIfLanesAreMissing) {
      continue;
    }
    if (missing) {
      reportMissingLane(static_cast<ThreadId>(thread), *missing);
    }
    detector_.order.clocks.syncWarp(lanes);
    for (const ThreadId lane : lanes) {
      masks_[lane] = 0;
      scheduler_.unblock(lane);
    }
    lanesAtWarpSync_ -= lanes.size();
  }
  return lanesAtWarpSync_ != before;
}

void Warps::reportMissingLane(ThreadId waiting, ThreadId missing) {
  journal_.restOn(kOrder);
  const uint32_t instruction = scheduler_[waiting].waitsAt;
  const std::span<const Group> groups = scheduler_.stuckGroups();
  const auto group = std::ranges::find_if(groups, [&](const Group &stuck) {
    return std::ranges::binary_search(stuck.threads, waiting);
  });
  // Nothing says that a mask from data or from `__activemask` really names that lane.
  if ((maskTaints_[waiting] & (kData | kOrder)) != 0 || group == groups.end()) {
    return;
  }
  const Control &control = group->control;
  const bool assumed = control.assumed != 0 || (maskTaints_[waiting] & kAssumed) != 0;
  journal_.report(
      {.event = Divergence{.kind = Divergence::Kind::MissingLanes,
                           .instruction = instruction,
                           .waiting = geometry_.describe(waiting),
                           .absent = geometry_.describe(missing),
                           .branchSite = control.splitBlock == kNone
                                             ? kNone
                                             : program_.blocks[control.splitBlock].exitSite,
                           .operand = masks_[waiting]},
       .key = instruction,
       .instruction = instruction,
       .circumstances =
           (assumed ? kUnderAssumption : 0U) | (detector_.outOfStep ? kOutOfStep : 0U)});
}

/// The choice is the hardware's, but the same every time: take the lowest lane that is alive.
void Warps::elect(const Instruction &instruction) {
  const Lanes masks = values_.read(instruction.operands[0]);
  charge(group_.threads.size() * 2);
  Value *results = values_.writeLanes(instruction.results[0]);
  for (const ThreadId thread : group_.threads) {
    uint32_t lanes = static_cast<uint32_t>(values_.number(masks[thread])) | laneBit(thread);
    while (scheduler_[thread / kWarpSize * kWarpSize + std::countr_zero(lanes)].exited) {
      lanes &= lanes - 1;
    }
    results[thread] = {.bits = static_cast<uint64_t>(std::countr_zero(lanes)), .taint = kOrder};
  }
}

void Warps::shuffle(const Instruction &instruction) {
  const Lanes values = values_.read(instruction.operands[1]);
  const Lanes operands = values_.read(instruction.operands[2]);
  const Lanes clamps = values_.read(instruction.operands[3]);
  if (values.uniform() && instruction.results.size() == 1) {
    values_.write(instruction.results[0], values.one);
    return;
  }
  charge(group_.threads.size() * 3);
  Value *results = values_.writeLanes(instruction.results[0]);
  Value *inRange =
      instruction.results.size() > 1 ? values_.writeLanes(instruction.results[1]) : nullptr;
  for (const Threads warp : warpsOf(group_.threads)) {
    const uint32_t present = laneBits(warp);
    for (const ThreadId thread : warp) {
      const auto lane = static_cast<int>(thread % kWarpSize);
      const std::optional<int> source =
          sourceLane(static_cast<ShuffleMode>(instruction.detail), lane,
                     values_.number(operands[thread]), values_.number(clamps[thread]));
      const auto from = static_cast<ThreadId>(thread - lane + source.value_or(lane));
      results[thread] = (present & laneBit(from)) != 0
                            ? values[from].tainted(operands[thread].taint)
                            : terms_.dataLeaf(mix(step_, from), instruction.width);
      if (inRange != nullptr) {
        inRange[thread] = {source.has_value()};
      }
    }
  }
}

Value Warps::combineWarp(const Instruction &instruction, const Lanes &values, Threads warp,
                         ThreadId thread, uint32_t mask) {
  std::optional<Value> total;
  uint32_t chosen = 0;
  uint16_t taint = 0;
  for (const ThreadId lane : warp) {
    if ((mask & laneBit(lane)) == 0) {
      continue;
    }
    taint |= values[lane].taint;
    if (instruction.op == Op::WarpReduce) {
      const Operation combine{static_cast<Op>(instruction.detail), instruction.width};
      total = total ? terms_.apply(combine, *total, values[lane]) : values[lane];
    } else if (instruction.op == Op::Vote
                   ? values_.decideTruth(values, lane)
                   : values_.number(values[lane]) == values_.number(values[thread])) {
      chosen |= laneBit(lane);
    }
  }
  // Lanes of the mask that are elsewhere may yet come, or not.
  taint |= absentLanes(warp, mask) != 0 ? kOrder : 0;
  if (total) {
    return total->tainted(taint);
  }
  const auto reduction =
      instruction.op == Op::Vote ? static_cast<Reduction>(instruction.detail) : Reduction::Ballot;
  const uint64_t bits = reduction == Reduction::All   ? chosen == (mask & laneBits(warp))
                        : reduction == Reduction::Any ? chosen != 0
                                                      : chosen;
  return {.bits = bits,
          .taint = static_cast<uint16_t>(taint | ((taint & kData) != 0 ? kAssumed : 0))};
}

/// Whether the running group is on the first side of a branch whose other side has a like vote.
bool Warps::hasPartnerVote(const Instruction &vote) const {
  const Control &control = group_.control;
  if (control.splitBlock == kNone) {
    return false;
  }
  const Block &branch = program_.blocks[control.splitBlock];
  const uint32_t otherSide = std::max(branch.target, branch.otherwise);
  const auto end = std::min<size_t>(branch.join, program_.blocks.size());
  for (uint32_t block = otherSide; group_.block < otherSide && block < end; ++block) {
    for (const uint32_t id : slice_.blocks[block].instructions) {
      if (program_.instructions[id].op == Op::Vote &&
          program_.instructions[id].detail == vote.detail) {
        return true;
      }
    }
  }
  return false;
}

/// The lanes of a mask may meet at different instructions.
void Warps::gatherVotes(const Instruction &instruction) {
  const Lanes masks = values_.read(instruction.operands[0]);
  const Lanes predicates = values_.read(instruction.operands[1]);
  const bool othersMayCome = hasPartnerVote(instruction);
  predicates_.resize(geometry_.size());
  for (const ThreadId thread : group_.threads) {
    const auto mask = static_cast<uint32_t>(values_.number(masks[thread]));
    ballots_[{thread / kWarpSize, mask, instruction.detail}].push_back(thread);
    predicates_[thread] = predicates[thread];
    scheduler_.block(thread, current_);
  }
  std::erase_if(ballots_, [&](const auto &entry) {
    const auto &[ballot, voters] = entry;
    const bool closes = absentLanes(voters, ballot.mask) == 0 ||
                        (!othersMayCome && scheduler_[voters.back()].waitsAt == current_);
    if (closes) {
      closeBallot(voters, ballot.mask);
    }
    return closes;
  });
}

uint32_t Warps::absentLanes(Threads present, uint32_t mask) const {
  uint32_t absent = 0;
  for (uint32_t rest = mask & ~laneBits(present); rest != 0; rest &= rest - 1) {
    const auto lane =
        static_cast<ThreadId>(present.front() / kWarpSize * kWarpSize + std::countr_zero(rest));
    absent |= scheduler_[lane].exited ? 0 : laneBit(lane);
  }
  return absent;
}

void Warps::closeBallot(Threads voters, uint32_t mask) {
  const Value value = combineWarp(program_.instructions[scheduler_[voters.front()].waitsAt],
                                  {.many = predicates_.data()}, voters, voters.front(), mask);
  for (const ThreadId thread : voters) {
    const Instruction &vote = program_.instructions[scheduler_[thread].waitsAt];
    values_.writeSomeLanes(vote.results[0])[thread] = value;
    scheduler_.unblock(thread);
  }
}

bool Warps::abandonVotes() {
  const auto abandoned = std::exchange(ballots_, {});
  for (const auto &[ballot, voters] : abandoned) {
    closeBallot(voters, ballot.mask);
  }
  return !abandoned.empty();
}

void Warps::combineLanes(const Instruction &instruction) {
  charge(group_.threads.size() * 4);
  if (instruction.op == Op::Vote && (!ballots_.empty() || hasPartnerVote(instruction))) {
    gatherVotes(instruction);
    return;
  }
  Value *results = values_.writeLanes(instruction.results[0]);
  const Lanes masks =
      instruction.operands.empty() ? Lanes{} : values_.read(instruction.operands[0]);
  for (const Threads warp : warpsOf(group_.threads)) {
    std::optional<uint32_t> lastMask;
    Value value{.bits = laneBits(warp), .taint = kOrder};
    for (const ThreadId thread : warp) {
      const auto mask = static_cast<uint32_t>(values_.number(masks[thread]));
      if (instruction.op == Op::Match || (instruction.op != Op::ActiveMask && mask != lastMask)) {
        value = combineWarp(instruction, values_.read(instruction.operands[1]), warp, thread, mask);
        lastMask = mask;
      }
      results[thread] = value;
    }
  }
}

} // namespace smemlint::execute
