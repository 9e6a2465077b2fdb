#include "execute/sync/warps.h"

#include <algorithm>

namespace smemlint::execute {

namespace {

uint32_t bitOf(ThreadId thread) { return 1U << (thread % kWarpSize); }

uint32_t maskOf(std::span<const ThreadId> lanes) {
  uint32_t mask = 0;
  for (const ThreadId lane : lanes) {
    mask |= bitOf(lane);
  }
  return mask;
}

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
    masks_[thread] = static_cast<uint32_t>(values_.number(masks[thread])) | bitOf(thread);
    detector_.milestones[thread].warpSyncStep =
        isUsers ? step_ : detector_.milestones[thread].warpSyncStep;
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
    bool missing = false;
    for (uint32_t rest = mask; rest != 0; rest &= rest - 1) {
      const auto lane =
          static_cast<ThreadId>(thread / kWarpSize * kWarpSize + std::countr_zero(rest));
      if (masks_[lane] != 0) {
        lanes.push_back(lane);
      } else {
        missing |= !scheduler_[lane].exited;
      }
    }
    if (missing && !evenIfLanesAreMissing) {
      continue;
    }
    journal_.restOn(missing ? kOrder : 0);
    detector_.order.clocks.syncWarp(lanes);
    for (const ThreadId lane : lanes) {
      masks_[lane] = 0;
      scheduler_.unblock(lane);
    }
    lanesAtWarpSync_ -= lanes.size();
  }
  return lanesAtWarpSync_ != before;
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
    const uint32_t present = maskOf(warp);
    for (const ThreadId thread : warp) {
      const auto lane = static_cast<int>(thread % kWarpSize);
      const std::optional<int> source =
          sourceLane(static_cast<ShuffleMode>(instruction.detail), lane,
                     values_.number(operands[thread]), values_.number(clamps[thread]));
      const auto from = static_cast<ThreadId>(thread - lane + source.value_or(lane));
      results[thread] = (present & bitOf(from)) != 0
                            ? values[from].tainted(operands[thread].taint)
                            : terms_.dataLeaf(mix(step_, from), instruction.width);
      if (inRange != nullptr) {
        inRange[thread] = {source.has_value()};
      }
    }
  }
}

Value Warps::combineWarp(const Instruction &instruction, Threads warp, ThreadId thread,
                         uint32_t mask) {
  const Lanes values = values_.read(instruction.operands[1]);
  std::optional<Value> total;
  uint32_t chosen = 0;
  uint16_t taint = 0;
  for (const ThreadId lane : warp) {
    if ((mask & bitOf(lane)) == 0) {
      continue;
    }
    taint |= values[lane].taint;
    if (instruction.op == Op::WarpReduce) {
      const Operation combine{static_cast<Op>(instruction.detail), instruction.width};
      total = total ? terms_.apply(combine, *total, values[lane]) : values[lane];
    } else if (instruction.op == Op::Vote
                   ? values_.decideTruth(values, lane)
                   : values_.number(values[lane]) == values_.number(values[thread])) {
      chosen |= bitOf(lane);
    }
  }
  if (total) {
    return *total;
  }
  const auto reduction =
      instruction.op == Op::Vote ? static_cast<Reduction>(instruction.detail) : Reduction::Ballot;
  const uint64_t bits = reduction == Reduction::All   ? chosen == (mask & maskOf(warp))
                        : reduction == Reduction::Any ? chosen != 0
                                                      : chosen;
  return {.bits = bits,
          .taint = static_cast<uint16_t>(taint | ((taint & kData) != 0 ? kAssumed : 0))};
}

void Warps::combineLanes(const Instruction &instruction) {
  charge(group_.threads.size() * 4);
  Value *results = values_.writeLanes(instruction.results[0]);
  const Lanes masks =
      instruction.operands.empty() ? Lanes{} : values_.read(instruction.operands[0]);
  for (const Threads warp : warpsOf(group_.threads)) {
    std::optional<uint32_t> lastMask;
    Value value{.bits = maskOf(warp), .taint = kOrder};
    for (const ThreadId thread : warp) {
      const auto mask = static_cast<uint32_t>(values_.number(masks[thread]));
      if (instruction.op == Op::Match || (instruction.op != Op::ActiveMask && mask != lastMask)) {
        value = combineWarp(instruction, warp, thread, mask);
        lastMask = mask;
      }
      results[thread] = value;
    }
  }
}

} // namespace smemlint::execute
