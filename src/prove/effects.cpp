#include "prove/effects.h"

#include "smemlint/execute/shortcuts.h"
#include "smemlint/program/arithmetic.h"
#include "smemlint/program/floats.h"

#include <algorithm>
#include <utility>

namespace smemlint::prove {

using namespace symbolic;

ExprId Effects::read(const Operand &operand, unsigned width) {
  switch (operand.kind) {
  case Operand::Kind::Constant:
    return constantOfWidth(pool_, operand.bits, width);
  case Operand::Kind::Address:
    return pool_.plus(symbols_.addressOf(operand.index), static_cast<int64_t>(operand.bits));
  case Operand::Kind::Register:
    if (registers[operand.index] != kNoExpr) {
      return registers[operand.index];
    }
    return freeValue(groupOf(1), rangeOfWidth(width));
  default:
    return Pool::kFalse; // As in a run: the code does not use what it has left undefined.
  }
}

ExprId Effects::freeValue(std::vector<ExprId> arguments, Range range, Pool::Marks marks) {
  arguments.insert(arguments.end(), at.rounds.begin(), at.rounds.end());
  const bool wide = !range.within(INT32_MIN, UINT32_MAX) && range.low < 0;
  return pool_.call(keyOf({++freeValues_}), arguments, range, marks | (wide ? Pool::kWraps : 0));
}

std::vector<ExprId> Effects::groupOf(unsigned lanes) {
  if (lanes != 1) {
    return lanes == 0 ? std::vector<ExprId>()
                      : std::vector{pool_.divide(symbols_.rank(), pool_.constant(lanes))};
  }
  std::vector<ExprId> axes(symbols_.thread.begin(), symbols_.thread.end());
  std::erase(axes, Pool::kFalse);
  return axes;
}

void Effects::refuse(const std::string &what, uint32_t site) {
  if (model_.unsupported.empty() && !at.probing) {
    model_.unsupported = what + " at " + execute::placeOf(program_.sites[site]);
  }
}

void Effects::meet(uint32_t site, PathId path, unsigned lanes) {
  if (!at.probing && (pool_.marks(paths_.beyond(at.trip, path)) & kOnThread) != 0) {
    model_.meetings.push_back({site, paths_.conditionOf(at.trip), paths_.conditionOf(path),
                               at.state.counters[kPhase], lanes});
  }
}

void Effects::setFree(const Instruction &instruction, const std::vector<ExprId> &arguments,
                      std::optional<Range> range) {
  for (const uint32_t result : instruction.results) {
    registers[result] = freeValue(arguments, range.value_or(rangeOfWidth(instruction.width)));
  }
}

void Effects::compute(const Instruction &instruction) {
  const Op op = instruction.op;
  const unsigned width =
      op >= Op::ZExt && op <= Op::Trunc ? instruction.sourceWidth : instruction.width;
  std::array<ExprId, 3> operands{kNoExpr, kNoExpr, kNoExpr};
  for (size_t index = 0; index < instruction.operands.size(); ++index) {
    operands[index] = read(instruction.operands[index], op == Op::Select && index == 0 ? 1 : width);
  }
  const auto [a, b, c] = operands;
  if (isDivision(op) && !at.probing && pool_.range(b).low <= 0 &&
      (pool_.marks(b) & kPrivate) == 0 && at.rounds.empty()) {
    model_.assertions.push_back(pool_.implies(paths_.conditionOf(at.path), b));
  }
  // Data is cut down to get at a part of it, where a size is only passed on.
  const bool cutsData = op == Op::Trunc && (pool_.marks(a) & (kOnInputData | kOnComputed)) != 0 &&
                        pool_.range(a).within(INT32_MIN, UINT32_MAX);
  registers[instruction.results[0]] =
      cutsData ? wrapTo(pool_, a, instruction.width)
               : applyMachine(pool_, op, instruction.width, instruction.sourceWidth, a, b, c);
}

/// Equal operands give an equal result, and that is all that is known.
void Effects::computeOpaque(const Instruction &instruction) {
  const Op op = instruction.op;
  const unsigned width =
      op >= Op::SIToFP && op <= Op::FPResize ? instruction.sourceWidth : instruction.width;
  std::vector<ExprId> operands;
  Pool::Marks marks = 0;
  uint64_t key = keyOf(
      {static_cast<uint64_t>(op), instruction.detail, instruction.width, instruction.sourceWidth});
  for (const Operand &operand : instruction.operands) {
    operands.push_back(read(operand, op == Op::Opaque ? 64 : width));
    marks |= pool_.marks(operands.back());
  }
  const unsigned resultWidth = isFloatComparison(op) ? 1 : instruction.width;
  if (op != Op::Opaque &&
      std::ranges::all_of(operands, [&](ExprId id) { return pool_.constantOf(id).has_value(); })) {
    const auto bits = [&](ExprId id) {
      return static_cast<uint64_t>(*pool_.constantOf(id)) & maskOf(width);
    };
    registers[instruction.results[0]] =
        constantOfWidth(pool_,
                        applyFloat(op, instruction.width, instruction.sourceWidth,
                                   bits(operands.front()), bits(operands.back())),
                        resultWidth);
    return;
  }
  // The solver is spared the operands, and only told what they vary with.
  if ((marks & kOnStandIns) == 0) {
    for (const ExprId operand :
         std::exchange(operands, groupOf((marks & kOnThread) != 0 ? 1 : 0))) {
      key = keyOf({key, operand});
    }
    std::ranges::copy_if(at.rounds, std::back_inserter(operands),
                         [&](ExprId round) { return (pool_.marks(round) & marks) != 0; });
  }
  // A matrix product takes operands from the other lanes too.
  if (instruction.results.size() > 1) {
    std::ranges::copy(groupOf(1), std::back_inserter(operands));
  }
  for (const uint32_t result : instruction.results) {
    key = keyOf({key});
    registers[result] = pool_.call(key, operands, rangeOfWidth(resultWidth),
                                   (marks & kOnInputData) | (marks & kOnComputed) |
                                       ((marks & kOnInputData) != 0 ? 0 : kOnComputed) |
                                       (resultWidth == 64 ? Pool::kWraps : 0));
  }
}

ExprId Effects::special(SpecialRegister which) {
  using enum SpecialRegister;
  const size_t axis = static_cast<size_t>(which) % 3;
  if (which <= GridDimZ) {
    return (which <= ThreadZ     ? symbols_.thread
            : which <= BlockDimZ ? symbols_.block
            : which <= BlockZ    ? symbols_.blockIndex
                                 : symbols_.grid)[axis];
  }
  switch (which) {
  case Lane:
    return pool_.remainder(symbols_.rank(), pool_.constant(kWarpSize));
  case Warp:
    return pool_.divide(symbols_.rank(), pool_.constant(kWarpSize));
  case DynamicBytes:
    return symbols_.dynamicBytes;
  default:
    constexpr int64_t kLargestCluster = 16;
    return pool_.call(keyOf({static_cast<uint64_t>(Op::Special), static_cast<uint64_t>(which)}), {},
                      {0, kLargestCluster}, kOnComputed);
  }
}

void Effects::exchangeLanes(const Instruction &instruction) {
  const auto &operands = instruction.operands;
  const bool wholeWarp = !operands.empty() && read(operands[0], 32) == pool_.constant(-1);
  if (instruction.op != Op::Shuffle) {
    const bool agree = wholeWarp && instruction.op != Op::Match;
    const bool isTruth = instruction.op == Op::Vote &&
                         static_cast<Reduction>(instruction.detail) != Reduction::Ballot;
    setFree(instruction, groupOf(agree ? kWarpSize : 1),
            isTruth ? std::optional(Range{0, 1}) : std::nullopt);
    return;
  }
  setFree(instruction, groupOf(1));
  const ExprId value = read(operands[1], instruction.width);
  const ExprId lane = read(operands[2], 32);
  ExprId &result = registers[instruction.results[0]];
  // A stand-in may turn out to differ between the lanes.
  if ((pool_.marks(value) & (kOnThread | kOnStandIns)) == 0) {
    result = value;
  } else if (static_cast<ShuffleMode>(instruction.detail) == ShuffleMode::Index && wholeWarp &&
             read(operands[3], 32) == pool_.constant(kWarpSize - 1) &&
             (pool_.marks(lane) & (kOnThread | kOnStandIns)) == 0) {
    const ExprId warp = groupOf(kWarpSize).front();
    const ExprId source =
        pool_.add(pool_.times(warp, kWarpSize), pool_.remainder(lane, pool_.constant(kWarpSize)));
    Pool::Substitution moved{{symbols_.thread[0], source}};
    const bool isPlain = symbols_.rank() == symbols_.thread[0] && pool_.constantOf(lane) == 0 &&
                         (pool_.marks(value) & (kOnComputed | kOnTrips | kOnStandIns)) == 0;
    result = isPlain ? pool_.substitute(value, moved, kOnThread)
                     : freeValue({warp}, rangeOfWidth(instruction.width));
  }
}

void Effects::barrier(const Instruction &instruction) {
  const std::optional<int64_t> id = pool_.constantOf(read(instruction.operands[0], 32));
  const ExprId count = read(instruction.operands[1], 32);
  const ExprId threads =
      pool_.multiply(symbols_.block[0], pool_.multiply(symbols_.block[1], symbols_.block[2]));
  const bool whole =
      count == Pool::kFalse ||
      (count == threads && pool_.remainder(count, pool_.constant(kWarpSize)) == Pool::kFalse);
  constexpr int64_t kBarriers = 16;
  if (!whole || instruction.has(kNoWait) || !id || *id < 0 || *id >= kBarriers) {
    refuse("a counted barrier", instruction.site);
  }
  // A counted barrier also waits for threads that have returned.
  if (count != Pool::kFalse && (pool_.marks(paths_.conditionOf(at.path)) & kOnThread) != 0) {
    refuse("a counted barrier", instruction.site);
  }
  meet(instruction.site, at.path, 0);
  Counters &counters = at.state.counters;
  counters[kPhase] = pool_.plus(counters[kPhase], 1);
  counters[kVisible] = counters[kCompleted];
  const bool counts = static_cast<Reduction>(instruction.detail) == Reduction::Count;
  setFree(instruction, {}, Range{0, counts ? pool_.range(threads).high : 1});
}

/// A mask counts if it names each lane's own aligned group. One from a vote orders nothing here.
void Effects::syncWarp(const Instruction &instruction) {
  const ExprId mask = read(instruction.operands[0], 32);
  for (unsigned shift = 5; shift >= 1; --shift) {
    const unsigned lanes = 1U << shift;
    const int64_t threads = pool_.constantOf(mask) ? kWarpSize
                            : symbols_.rank() == symbols_.thread[0]
                                ? pool_.range(symbols_.rank()).high + 1
                                : 0;
    bool matches = threads != 0;
    for (int64_t thread = 0; thread < threads && matches; ++thread) {
      Pool::Substitution one{{symbols_.thread[0], pool_.constant(thread)}};
      matches = pool_.substitute(mask, one, kOnThread) ==
                constantOfWidth(pool_, maskOf(lanes) << (thread % kWarpSize / lanes * lanes), 32);
    }
    if (matches) {
      meet(instruction.site, at.path, lanes);
      ExprId &counter = at.state.counters[kLanePhase + shift - 1];
      counter = pool_.plus(counter, 1);
      return;
    }
  }
  if ((pool_.marks(mask) & kOnComputed) == 0) {
    refuse("a __syncwarp whose mask is no aligned group of lanes", instruction.site);
  }
}

/// One thread's counts stand for all, so all must make the same calls.
void Effects::awaitCopies(const Instruction &instruction) {
  if (static_cast<Queue>(instruction.detail) != Queue::Copy) {
    refuse("an asynchronous operation other than cp.async", instruction.site);
  }
  if ((pool_.marks(paths_.conditionOf(at.path)) & kOnThread) != 0) {
    refuse("a wait for copies that not all threads may reach", instruction.site);
  }
  Counters &counters = at.state.counters;
  if (instruction.op == Op::Commit) {
    counters[kCommitted] = pool_.plus(counters[kCommitted], 1);
  } else {
    counters[kCompleted] = pool_.subtract(counters[kCommitted], read(instruction.operands[0], 32));
  }
}

void Effects::apply(uint32_t id) {
  current_ = id;
  const Instruction &instruction = program_.instructions[id];
  if (instruction.op <= Op::Opaque) {
    instruction.op <= Op::Select ? compute(instruction) : computeOpaque(instruction);
    return;
  }
  switch (instruction.op) {
  case Op::Special:
    registers[instruction.results[0]] = special(static_cast<SpecialRegister>(instruction.detail));
    break;
  case Op::InSpace: {
    const ExprId address = read(instruction.operands[0], 64);
    const bool shared = graph_.rootsOf(instruction.operands[0]).shared != 0;
    const ExprId isShared =
        shared ? pool_.between(Pool::kTrue, address, pool_.constant(kBeyondShared)) : Pool::kFalse;
    registers[instruction.results[0]] =
        static_cast<Space>(instruction.detail) == Space::Shared
            ? isShared
            : pool_.both(pool_.negate(isShared), freeValue({address}, {0, 1}));
    break;
  }
  case Op::Load:
    load(instruction);
    break;
  case Op::Store:
    store(instruction);
    break;
  case Op::Atomic:
    if (Access *access = addAccess(instruction, 0, pool_.constant(instruction.width / 8), true)) {
      access->atomic = true;
    }
    forgetLocals(graph_.writes(instruction));
    setFree(instruction, groupOf(1));
    break;
  case Op::Copy:
  case Op::Fill:
  case Op::AsyncCopy:
    transfer(instruction);
    break;
  case Op::LoadTile:
  case Op::StoreTile:
    accessTile(instruction);
    break;
  case Op::Barrier:
    barrier(instruction);
    break;
  case Op::WarpSync:
    syncWarp(instruction);
    break;
  case Op::Shuffle:
  case Op::Vote:
  case Op::Match:
  case Op::WarpReduce:
  case Op::ActiveMask:
    exchangeLanes(instruction);
    break;
  case Op::Commit:
  case Op::WaitGroup:
    awaitCopies(instruction);
    break;
  case Op::KernelReturn:
    if (!at.probing) {
      model_.returns.emplace_back(paths_.conditionOf(at.path), at.state.counters[kPhase]);
    }
    break;
  case Op::UnknownCall:
    for (const Operand &operand : instruction.operands) {
      forgetLocals(graph_.rootsOf(operand));
      if (graph_.rootsOf(operand).shared != 0) {
        refuse(program_.texts[instruction.detail], instruction.site);
      }
    }
    if (instruction.has(kMaySync)) {
      refuse(program_.texts[instruction.detail], instruction.site);
    }
    [[fallthrough]];
  case Op::Fresh:
  case Op::Elect:
  case Op::Fence:
  case Op::ProxyFence:
  case Op::CollectiveBegin:
    setFree(instruction, groupOf(1));
    break;
  default:
    refuse("an mbarrier, a cluster or a bulk operation", instruction.site);
    setFree(instruction, groupOf(1));
  }
}

} // namespace smemlint::prove
