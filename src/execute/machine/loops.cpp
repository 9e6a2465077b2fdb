#include "execute/machine/machine.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace smemlint::execute {

using program::Op;

namespace {

/// A loop is cut short when its remaining trips would cost more steps than this. Trips that write
/// shared memory without a barrier fill an array, and are worth more.
constexpr uint64_t kWorthSkipping = 60'000;
constexpr uint64_t kWorthSkippingFill = 1'000'000;
constexpr uint64_t kLastTrips = 2;
constexpr size_t kLongestHistory = 16;
constexpr uint32_t kMostDataTrips = 40;
constexpr uint32_t kMostBlindTrips = 5000;
constexpr uint32_t kFewestTrips = 3;
/// A stride that doubles this often has left shared memory: the assumed bound cannot be right.
constexpr uint32_t kMostDoublings = 20;
constexpr uint64_t kMostLoopCost = 4'000'000;

} // namespace

/// Estimates, from how the two sides of a bound close in, how many trips all threads have left.
void Machine::watchBound(const Instruction &instruction, uint32_t loop) {
  LoopState &state = loops_[loop];
  const Lanes a = read(instruction.operands[0]);
  const Lanes b = read(instruction.operands[1]);
  auto &gaps = boundGaps_[current_];
  gaps.resize(threads_.size());
  const Threads threads = group_.threads;
  for (const ThreadId thread : a.uniform() && b.uniform() ? threads.first(1) : threads) {
    const std::optional<uint64_t> left = terms_.evaluate(a[thread]);
    const std::optional<uint64_t> right = terms_.evaluate(b[thread]);
    if (!left || !right) {
      return;
    }
    const int64_t gap = program::signExtend(*left - *right, instruction.width);
    const auto [stamp, before] = std::exchange(gaps[thread], {step_, gap});
    if (stamp < state.entryStep || state.trips == 0 || (gap < 0) != (before < 0) ||
        before == INT64_MIN || gap == INT64_MIN || std::abs(gap) >= std::abs(before)) {
      continue;
    }
    const auto trips = static_cast<uint64_t>(std::abs(gap) / (std::abs(before) - std::abs(gap)));
    state.remaining = std::min(state.remaining.value_or(trips), trips);
  }
}

void Machine::enterLoop(uint32_t loop) {
  loops_[loop] = {.entryStep = step_ + 1,
                  .tripStep = step_ + 1,
                  .entryCost = result_.steps,
                  .tripCost = result_.steps};
}

void Machine::repeatLoop(uint32_t loop) {
  LoopState &state = loops_[loop];
  ++state.trips;
  result_.coverage.trips[loop] = std::max(result_.coverage.trips[loop], state.trips);
  if (const std::optional<ThreadId> thread = findStuckThread(loop)) {
    report({.event = StuckLoop{loop, describe(*thread)},
            .key = loop,
            .assumedControl = underAssumption()});
    result_.gaps.insert("the loop at " + placeOf(program_.sites[program_.loops[loop].site]) +
                        " may not end");
    stop(RunResult::End::Finished);
    return;
  }
  if (state.trips == kMostDoublings && state.boundAssumed && doublesSomething(loop)) {
    approximate_ = true;
    unorderedUntil_ = UINT32_MAX;
  }
  state.bounded = state.remaining.has_value();
  if (const uint64_t trips = tripsToSkip(loop); trips != 0) {
    skipTrips(loop, trips);
  } else {
    movePhis(program_.loops[loop].header);
  }
  state.remaining.reset();
  state.tripStep = step_ + 1;
  state.tripCost = result_.steps;
}

bool Machine::doublesSomething(uint32_t loop) const {
  const ThreadId lead = group_.threads.front();
  return std::ranges::any_of(slice_.blocks[program_.loops[loop].header].phis,
                             [&](const program::Phi *phi) {
                               const Value now = terms_.fold(registers_.read(phi->result)[lead]);
                               return now.term == 0 && now.bits != 0 &&
                                      terms_.fold(incoming(*phi)[lead]).bits == 2 * now.bits;
                             });
}

std::optional<ThreadId> Machine::findStuckThread(uint32_t loop) const {
  const LoopShape &shape = shapes_.loops[loop];
  const Slice::BlockPart &header = slice_.blocks[program_.loops[loop].header];
  const auto isComputed = [&](uint32_t reg) {
    return std::ranges::count(header.phis, reg, &program::Phi::result) != 0;
  };
  const auto isAdditive = [&](uint32_t reg) {
    return std::ranges::count(shape.additivePhis, reg) != 0;
  };
  const bool counts = shape.progresses && std::ranges::any_of(shape.exitPhis, isAdditive);
  // A search that stops moving on made-up data may end on all real data, if that is sorted, say.
  const bool searches = loops_[loop].choseData && shape.progresses;
  if (shape.watchesState || counts || searches || approximate_ || loops_[loop].trips < 2 ||
      !std::ranges::all_of(shape.exitPhis, isComputed)) {
    return std::nullopt;
  }
  const auto stuck = std::ranges::find_if(group_.threads, [&](ThreadId thread) {
    return std::ranges::all_of(shape.exitPhis, [&](uint32_t reg) {
      const Value next = terms_.fold(incoming(*graph_.definition(reg).phi)[thread]);
      return next.sameAs(terms_.fold(registers_.read(reg)[thread]));
    });
  });
  return stuck == group_.threads.end() ? std::nullopt : std::optional(*stuck);
}

/// A whole number of periods, so that buffer indexes and parities go on as they would have.
uint64_t Machine::tripsToSkip(uint32_t loop) {
  LoopState &state = loops_[loop];
  const LoopShape &shape = shapes_.loops[loop];
  if (shape.handshakes || (shape.hasBlockBarrier && !everyone())) {
    return 0;
  }
  uint64_t cyclic = 0;
  bool exitIsAdditive = true;
  for (const program::Phi *phi : slice_.blocks[program_.loops[loop].header].phis) {
    const Value next = terms_.fold(incoming(*phi)[group_.threads.front()]);
    if (next.term == 0 && std::ranges::count(shape.additivePhis, phi->result) == 0) {
      cyclic = mix(cyclic, next.bits);
      exitIsAdditive &= std::ranges::count(shape.exitPhis, phi->result) == 0;
    }
  }
  const auto repeat = std::find(state.history.rbegin(), state.history.rend(), cyclic);
  const bool periodic = repeat != state.history.rend();
  const uint64_t cycle = periodic ? repeat - state.history.rbegin() + 1 : 1;
  if (state.history.size() == kLongestHistory) {
    state.history.erase(state.history.begin());
  }
  state.history.push_back(cyclic);

  const bool fills = shape.writesShared && !shape.hasBlockBarrier && !state.boundAssumed;
  const uint64_t tripCost = result_.steps - state.tripCost + 1;
  const uint32_t firstTrips = shape.writesShared ? shape.period + 1 : 2;
  if (!state.remaining || *state.remaining <= kLastTrips || state.trips < firstTrips ||
      *state.remaining < (fills ? kWorthSkippingFill : kWorthSkipping) / tripCost ||
      (!periodic && (state.trips < kLongestHistory || !exitIsAdditive))) {
    return 0;
  }
  approximate_ |= !periodic;
  const uint64_t period = shape.writesShared ? std::lcm<uint64_t>(shape.period, cycle) : cycle;
  return (*state.remaining - kLastTrips) / period * period;
}

void Machine::skipTrips(uint32_t loop, uint64_t trips) {
  const LoopShape &shape = shapes_.loops[loop];
  const uint32_t header = program_.loops[loop].header;
  std::vector<const program::Phi *> growing;
  std::vector<uint64_t> strides;
  for (const program::Phi *phi : slice_.blocks[header].phis) {
    if (std::ranges::count(shape.additivePhis, phi->result) != 0) {
      growing.push_back(phi);
      const Lanes before = registers_.read(phi->result);
      const Lanes after = incoming(*phi);
      for (const ThreadId thread : group_.threads) {
        const bool sameBase = before[thread].term == after[thread].term;
        strides.push_back(sameBase ? after[thread].bits - before[thread].bits
                                   : terms_.evaluate(after[thread]).value_or(0) -
                                         terms_.evaluate(before[thread]).value_or(0));
      }
    }
  }
  movePhis(header);
  const uint64_t *stride = strides.data();
  for (const program::Phi *phi : growing) {
    const Lanes now = registers_.read(phi->result);
    const auto advance = [&](const Value &value, uint64_t by) {
      return terms_.apply({Op::Add, phi->width}, value, {by * trips & program::maskOf(phi->width)});
    };
    if (now.uniform()) {
      write(phi->result, advance(now.one, *stride));
      stride += group_.threads.size();
      continue;
    }
    Value *lanes = writeLanes(phi->result);
    for (const ThreadId thread : group_.threads) {
      lanes[thread] = advance(now[thread], *stride++);
    }
  }
  std::erase_if(boundGaps_,
                [&](const auto &entry) { return shapes_.boundOf[entry.first] == loop; });
  forgetWritesSince(loops_[loop].entryStep);
}

void Machine::forgetWritesSince(uint32_t step) {
  for (Storage &storage : storages_) {
    storage.mayBeWritten |= storage.lastWriteStep >= step;
  }
}

/// The side of this branch that leaves a loop which has gone on too long with no end in sight.
std::optional<bool> Machine::forcedExit() const {
  const program::Block &block = program_.blocks[group_.block];
  for (uint32_t loop = block.loop; loop != kNone; loop = program_.loops[loop].parent) {
    const LoopState &state = loops_[loop];
    const bool targetStays = graph_.inLoop(block.target, loop);
    const LoopShape &shape = shapes_.loops[loop];
    const bool endless =
        !state.bounded && state.trips >= (state.choseData ? kMostDataTrips : kMostBlindTrips);
    const uint64_t spent = state.tripCost - state.entryCost;
    const bool costly =
        state.trips >= kFewestTrips && spent > kMostLoopCost &&
        state.remaining.value_or(UINT64_MAX) >
            std::max<uint64_t>(kMostLoopCost / (spent / state.trips + 1), 2 * kLastTrips) &&
        !shape.handshakes && (everyone() || !shape.hasBlockBarrier);
    if (targetStays != graph_.inLoop(block.otherwise, loop) && (endless || costly) &&
        !graph_.side(group_.block, !targetStays).onlyTraps) {
      return !targetStays;
    }
  }
  return std::nullopt;
}

} // namespace smemlint::execute
