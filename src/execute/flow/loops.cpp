#include "execute/flow/loops.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace smemlint::execute {

namespace {

/// Trips that repeat earlier ones are skipped if they would cost more steps than this, or than the
/// second while the run could still be a proof.
constexpr uint64_t kWorthSkipping = 60'000;
constexpr uint64_t kWorthAProof = 3'000'000;
constexpr uint64_t kLastTrips = 2;
constexpr uint32_t kMostDataTrips = 40;
constexpr uint32_t kMostBlindTrips = 5000;
constexpr uint32_t kFewestTrips = 3;
constexpr uint32_t kLongestLoopInStage = 256;

} // namespace

void Loops::enterLoop(uint32_t loop) {
  if (shapes_.loops[loop].handshakes && !shapes_.loops[loop].onlyWaits) {
    pipelines_.enterLoop(loop);
  }
  const uint64_t spent = journal_.result.steps;
  // The loops around this one need room for a few trips too.
  constexpr uint64_t kShareOfRest = 8;
  const uint64_t rest = (setup_.steps - std::min(spent, setup_.steps)) / kShareOfRest;
  const uint32_t parent = program_.loops[loop].parent;
  scheduler_.loops[loop] = {.entryStep = step_ + 1, .tripStep = step_ + 1};
  const uint64_t share =
      std::min(parent == kNone ? setup_.loopSteps : costs_[parent].allowed / 3, rest);
  costs_[loop] = {spent, spent, setup_.loopSteps < setup_.steps ? share : setup_.steps};
}

void Loops::repeatLoop(uint32_t loop) {
  LoopProgress &state = scheduler_.loops[loop];
  Cost &cost = costs_[loop];
  ++state.trips;
  uint32_t &most = journal_.coverage().trips[loop];
  most = std::max(most, state.trips);
  if (const std::optional<ThreadId> thread = findStuckThread(loop)) {
    journal_.report({.event = StuckLoop{loop, geometry_.describe(*thread)},
                     .key = loop,
                     .circumstances = circumstances()});
    journal_.shortcutAt(program_.loops[loop].site, Shortcut::Kind::StuckLoop);
    journal_.stop(RunResult::End::Finished);
    return;
  }
  state.bounded = cost.remaining.has_value();
  if (const uint64_t trips = tripsToSkip(loop); trips != 0) {
    skipTrips(loop, trips);
  } else {
    phis_.movePhis(program_.loops[loop].header);
  }
  cost.remaining.reset();
  state.tripStep = step_ + 1;
  cost.atTrip = journal_.result.steps;
}

/// The roles of a pipeline take turns, so the steps that pass during a short loop inside one say
/// nothing of its cost.
bool Loops::isShortInPipeline(uint32_t loop) const {
  for (uint32_t outer = program_.loops[loop].parent; outer != kNone;
       outer = program_.loops[outer].parent) {
    if (shapes_.loops[outer].handshakes) {
      return scheduler_.loops[loop].trips + costs_[loop].remaining.value_or(0) <
             kLongestLoopInStage;
    }
  }
  return false;
}

/// A whole number of periods, so that buffer indexes and parities go on as they would have.
uint64_t Loops::tripsToSkip(uint32_t loop) {
  const LoopProgress &state = scheduler_.loops[loop];
  Cost &cost = costs_[loop];
  const LoopShape &shape = shapes_.loops[loop];
  if (shape.onlyWaits || (!shape.handshakes && shape.hasBlockBarrier && !scheduler_.everyone())) {
    return 0;
  }
  uint64_t cyclic = 0;
  bool exitIsAdditive = true;
  for (const Phi *phi : slice_.blocks[program_.loops[loop].header].phis) {
    const Value next = terms_.fold(phis_.incoming(*phi)[group_.threads.front()]);
    if (next.term == 0 && std::ranges::count(shape.additivePhis, phi->result) == 0) {
      cyclic = mix(cyclic, next.bits);
      exitIsAdditive &= std::ranges::count(shape.exitPhis, phi->result) == 0;
    }
  }
  if (shape.handshakes) {
    return pipelines_.tripsToSkip(loop, cyclic, cost.remaining);
  }
  const uint32_t before = std::exchange(cost.history[cyclic], state.trips);
  const bool periodic = before != 0;
  const uint64_t period = std::lcm<uint64_t>(shape.period, periodic ? state.trips - before : 1);
  if (!cost.remaining || *cost.remaining <= kLastTrips || state.trips < kFewestTrips ||
      (!periodic && !exitIsAdditive)) {
    return 0;
  }

  const RunResult &run = journal_.result;
  const uint64_t spent = run.steps - cost.atEntry;
  const uint64_t tripCost = spent / state.trips + 1;
  const bool alike = periodic && !shape.tripsDiffer && state.trips > period;
  if (alike ? *cost.remaining < (run.isExact() ? kWorthAProof : kWorthSkipping) / tripCost
            : state.trips + *cost.remaining < cost.allowed / tripCost) {
    return 0;
  }
  // A few more trips may yet show the whole period.
  if (!alike && (((!periodic || !shape.tripsDiffer) && spent < cost.allowed / 2) ||
                 isShortInPipeline(loop))) {
    return 0;
  }
  const uint64_t unit = period <= *cost.remaining / 2 ? period : 2;
  const uint64_t trips = (*cost.remaining - kLastTrips) / unit * unit;
  if (trips != 0) {
    journal_.shortcutAt(program_.loops[loop].site,
                        alike ? Shortcut::Kind::AlikeTrips : Shortcut::Kind::OtherTrips);
    if (!periodic || unit != period) {
      journal_.leavePath();
    }
  }
  return trips;
}

std::optional<bool> Loops::forcedExit() {
  const Block &block = program_.blocks[group_.block];
  for (uint32_t loop = block.loop; loop != kNone; loop = program_.loops[loop].parent) {
    const LoopProgress &state = scheduler_.loops[loop];
    const Cost &cost = costs_[loop];
    const bool targetStays = graph_.inLoop(block.target, loop);
    const LoopShape &shape = shapes_.loops[loop];
    const bool endless =
        !state.bounded && state.trips >= (state.choseData ? kMostDataTrips : kMostBlindTrips);
    const uint64_t spent = cost.atTrip - cost.atEntry;
    const bool costly = state.trips >= kFewestTrips && spent > cost.allowed &&
                        cost.remaining.value_or(UINT64_MAX) >
                            std::max(cost.allowed / (spent / state.trips + 1), 2 * kLastTrips) &&
                        !shape.handshakes && (scheduler_.everyone() || !shape.hasBlockBarrier) &&
                        !isShortInPipeline(loop);
    if (targetStays != graph_.inLoop(block.otherwise, loop) && (endless || costly) &&
        !graph_.side(group_.block, !targetStays).onlyTraps) {
      journal_.shortcutAt(program_.loops[loop].site, Shortcut::Kind::CutLoop);
      journal_.leavePath();
      // The code after the loop may expect another buffer than the one that the last trip used.
      journal_.loseOrder(shape.synchronises || shape.polls ? 0 : state.entryStep, step_);
      return !targetStays;
    }
  }
  return std::nullopt;
}

/// Estimates, from how the two sides of a bound close in, how many trips all threads have left.
void Loops::watchBound(const Instruction &instruction, uint32_t loop) {
  const LoopProgress &state = scheduler_.loops[loop];
  const Lanes a = values_.read(instruction.operands[0]);
  const Lanes b = values_.read(instruction.operands[1]);
  auto &gaps = boundGaps_[current_];
  gaps.resize(geometry_.size());
  const Threads threads = group_.threads;
  for (const ThreadId thread : a.uniform() && b.uniform() ? threads.first(1) : threads) {
    const std::optional<uint64_t> left = terms_.evaluate(a[thread]);
    const std::optional<uint64_t> right = terms_.evaluate(b[thread]);
    if (!left || !right) {
      return;
    }
    const int64_t gap = signExtend(*left - *right, instruction.width);
    const auto [stamp, before] = std::exchange(gaps[thread], {step_, gap});
    if (stamp < state.entryStep || state.trips == 0 || (gap < 0) != (before < 0) ||
        before == INT64_MIN || gap == INT64_MIN || std::abs(gap) >= std::abs(before)) {
      continue;
    }
    const auto trips = static_cast<uint64_t>(std::abs(gap) / (std::abs(before) - std::abs(gap)));
    std::optional<uint64_t> &remaining = costs_[loop].remaining;
    remaining = std::min(remaining.value_or(trips), trips);
  }
}

std::optional<ThreadId> Loops::findStuckThread(uint32_t loop) const {
  const LoopShape &shape = shapes_.loops[loop];
  const Slice::BlockPart &header = slice_.blocks[program_.loops[loop].header];
  const auto isComputed = [&](uint32_t reg) {
    return std::ranges::count(header.phis, reg, &Phi::result) != 0;
  };
  const auto isAdditive = [&](uint32_t reg) {
    return std::ranges::count(shape.additivePhis, reg) != 0;
  };
  const bool counts = shape.progresses && std::ranges::any_of(shape.exitPhis, isAdditive);
  // A search that stops moving on made-up data may end on all real data, if that is sorted, say.
  const bool searches = scheduler_.loops[loop].choseData && shape.progresses;
  if (shape.watchesState || counts || searches || journal_.offPath() ||
      scheduler_.loops[loop].trips < 2 || !std::ranges::all_of(shape.exitPhis, isComputed)) {
    return std::nullopt;
  }
  const auto stuck = std::ranges::find_if(group_.threads, [&](ThreadId thread) {
    return std::ranges::all_of(shape.exitPhis, [&](uint32_t reg) {
      const Value next = terms_.fold(phis_.incoming(*graph_.definition(reg).phi)[thread]);
      return next.sameAs(terms_.fold(values_.read(reg)[thread]));
    });
  });
  return stuck == group_.threads.end() ? std::nullopt : std::optional(*stuck);
}

void Loops::skipTrips(uint32_t loop, uint64_t trips) {
  const LoopShape &shape = shapes_.loops[loop];
  const uint32_t header = program_.loops[loop].header;
  std::vector<const Phi *> growing;
  std::vector<uint64_t> strides;
  for (const Phi *phi : slice_.blocks[header].phis) {
    if (std::ranges::count(shape.additivePhis, phi->result) != 0) {
      growing.push_back(phi);
      const Lanes before = values_.read(phi->result);
      const Lanes after = phis_.incoming(*phi);
      for (const ThreadId thread : group_.threads) {
        const bool sameBase = before[thread].term == after[thread].term;
        strides.push_back(sameBase ? after[thread].bits - before[thread].bits
                                   : terms_.evaluate(after[thread]).value_or(0) -
                                         terms_.evaluate(before[thread]).value_or(0));
      }
    }
  }
  phis_.movePhis(header);
  const uint64_t *stride = strides.data();
  for (const Phi *phi : growing) {
    const Lanes now = values_.read(phi->result);
    const auto advance = [&](const Value &value, uint64_t by) {
      return terms_.apply({Op::Add, phi->width}, value, {by * trips & maskOf(phi->width)});
    };
    if (now.uniform()) {
      values_.write(phi->result, advance(now.one, *stride));
      stride += group_.threads.size();
      continue;
    }
    Value *lanes = values_.writeLanes(phi->result);
    for (const ThreadId thread : group_.threads) {
      lanes[thread] = advance(now[thread], *stride++);
    }
  }
  std::erase_if(boundGaps_,
                [&](const auto &entry) { return shapes_.boundOf[entry.first] == loop; });
  detector_.forgetWritesSince(scheduler_.loops[loop].entryStep);
}

} // namespace smemlint::execute
