#include "verdict/experiments.h"

#include "smemlint/program/targets.h"
#include "smemlint/symbolic/capacity.h"

#include <algorithm>
#include <numeric>

namespace smemlint::verdict {

using Kind = Experiments::Result::Kind;

namespace {

constexpr uint64_t kSteps = 160'000'000;
constexpr uint64_t kFewestSteps = 20'000'000;

uint64_t hashOf(const Plan &plan) {
  const symbolic::Scenario &scenario = plan.scenario;
  uint64_t hash = mix(reinterpret_cast<uintptr_t>(scenario.launch.get()), plan.argumentScale());
  const auto add = [&](std::initializer_list<uint64_t> numbers) {
    for (const uint64_t number : numbers) {
      hash = mix(hash, number);
    }
  };
  for (const Dim3 &shape : {scenario.block, scenario.blockIndex}) {
    add({shape.x, shape.y, shape.z});
  }
  for (const int64_t value : scenario.values) {
    add({static_cast<uint64_t>(value)});
  }
  for (const auto &[slot, value] : plan.given.arguments) {
    add({slot.first, slot.second, value});
  }
  for (const auto &[address, value] : plan.given.memory) {
    add({address, value});
  }
  add({scenario.dynamicBytes.value_or(UINT64_MAX), static_cast<uint64_t>(plan.policy),
       plan.dataScale.value_or(UINT64_MAX), plan.dataTrips, plan.contraryBranch, plan.boundedSite,
       plan.manyTiles, plan.warpsApart, plan.patient, plan.misaligned});
  return hash;
}

/// Whether it takes the values in shared memory to see the fault.
bool needsValues(const Sighting &fault) {
  return fault.is<UninitializedRead>() || (fault.is<Race>() && fault.both(Trait::kWrite));
}

} // namespace

bool isSameFault(const Sighting &a, const Sighting &b) {
  return a.event.index() == b.event.index() &&
         (a.is<Race>() ? std::minmax(a.instruction, a.otherInstruction) ==
                             std::minmax(b.instruction, b.otherInstruction)
                       : a.key == b.key);
}

Experiments::Experiments(Runner &runner, std::string architecture)
    : runner_(runner), architecture_(std::move(architecture)),
      staticBytes_(staticUse(runner.program()).bytes) {}

std::optional<Outcome> Experiments::refusal(const Plan &plan) const {
  if (plan.scenario.launch->location.line == 0 ||
      findObstacle(plan.scenario, architecture_, staticBytes_) == symbolic::Obstacle::None) {
    return std::nullopt;
  }
  Outcome outcome{plan, RunResult(program())};
  outcome.result.sightings.push_back(
      {.event = ExcessCapacity{},
       .circumstances = plan.scenario.bytesAssumed ? kAtAssumedAddress : 0U});
  outcome.inputs = inputsOf(program(), plan, outcome.result.path);
  return outcome;
}

int64_t Experiments::mostDynamicBytes(symbolic::Scenario scenario) const {
  const bool optsInToItsSize = scenario.optInBytes == scenario.dynamicBytes;
  uint64_t accepted = 0;
  for (uint64_t refused = scenario.dynamicBytes.value_or(0); refused - accepted > 1;) {
    scenario.dynamicBytes = std::midpoint(accepted, refused);
    scenario.optInBytes = optsInToItsSize ? scenario.dynamicBytes : scenario.optInBytes;
    const bool fits =
        findObstacle(scenario, architecture_, staticBytes_) == symbolic::Obstacle::None;
    (fits ? accepted : refused) = *scenario.dynamicBytes;
  }
  return static_cast<int64_t>(accepted);
}

std::optional<Plan> Experiments::change(const Plan &plan, const Input &input, int64_t value,
                                        int direction) const {
  constexpr int64_t kFarthest = 256;
  for (int64_t step = 0; step <= (direction == 0 ? 0 : kFarthest); ++step) {
    if (auto next = withValue(plan, input, value + step * direction, runner_.mostThreads())) {
      return next;
    }
  }
  return std::nullopt;
}

Experiments::Result Experiments::read(const Outcome &outcome, const Sighting &fault) const {
  const RunResult &result = outcome.result;
  if (outcome.trapped()) {
    return {Kind::Refused, &outcome};
  }
  const auto same = std::ranges::find_if(
      result.sightings, [&](const Sighting &other) { return isSameFault(fault, other); });
  if (same != result.sightings.end()) {
    return {Kind::Faulty, &outcome, &*same};
  }
  // Which read comes upon an unwritten cell first changes with the inputs.
  for (const Sighting &other : result.sightings) {
    const auto *own = std::get_if<UninitializedRead>(&fault.event);
    const auto *read = std::get_if<UninitializedRead>(&other.event);
    if (own != nullptr && read != nullptr && own->access.object == read->access.object) {
      return {Kind::Faulty, &outcome, &other};
    }
  }
  bool reached = result.end == RunResult::End::Finished;
  for (const uint32_t id : {fault.instruction, fault.otherInstruction}) {
    if (id == kNone) {
      continue;
    }
    // An allocator that has run out hands over a null pointer, through which nothing races.
    const Op op = program().instructions[id].op;
    const bool mustBeShared = fault.is<Race>() && (op == Op::Load || op == Op::Store);
    const uint8_t state = result.coverage.instructions[id];
    reached &= (state & (kExecuted | kDropped)) == kExecuted &&
               (!mustBeShared || (state & kResolved) != 0);
  }
  if (const auto *stuck = std::get_if<StuckLoop>(&fault.event)) {
    reached &= result.coverage.trips[stuck->loop] != 0;
  }
  // A run that has left the program's paths, or lost stores, shows no unwritten read anyway.
  const bool blind =
      !fault.is<Race>() && std::ranges::any_of(result.shortcuts, [&](const Shortcut &shortcut) {
        return shortcut.kind == Shortcut::Kind::CutLoop;
      });
  return {reached && !blind ? Kind::Clean : Kind::Silent, &outcome};
}

bool Experiments::hasStepsLeft() const {
  return spent_ <= runner_.options.shareOf(kSteps, kFewestSteps);
}

Experiments::Result Experiments::testOneBlock(const Plan &plan, const Sighting &fault) {
  const bool capacity = fault.is<ExcessCapacity>();
  const uint64_t key = mix(hashOf(plan), capacity ? 2 : needsValues(fault));
  auto known = outcomes_.find(key);
  if (known == outcomes_.end()) {
    std::optional<Outcome> outcome = refusal(plan);
    if (capacity && !outcome) {
      outcome = {plan, RunResult(program())};
    } else if (!capacity && outcome && plan.scenario.bytesAssumed) {
      return {};
    } else if (!capacity) {
      if (!hasStepsLeft()) {
        ++refused_;
        return {Kind::Silent};
      }
      Plan trial = plan;
      trial.purpose = Plan::Purpose::Trial;
      outcome =
          runner_.run(trial, needsValues(fault) ? Runner::Doubts::Settle : Runner::Doubts::Ignore);
      outcome->result.path = {};
      spent_ += outcome->result.steps;
    }
    known = outcomes_.emplace(key, std::move(*outcome)).first;
  }
  return read(known->second, fault);
}

Experiments::Result Experiments::test(const Plan &plan, const Sighting &fault) {
  const Result own = testOneBlock(plan, fault);
  if (own.faulty() || own.kind == Kind::Refused || own.outcome == nullptr ||
      (own.outcome->result.taints & kChosen) == 0 || !plan.scenario.gridAssumed) {
    return own;
  }
  Plan last = plan;
  const symbolic::Scenario &scenario = plan.scenario;
  last.scenario.blockIndex = {scenario.grid.x - scenario.cluster.x,
                              scenario.grid.y - scenario.cluster.y,
                              scenario.grid.z - scenario.cluster.z};
  Result other = testOneBlock(last, fault);
  // A grid may be larger than its work. The ragged block is then the last that gets to the fault.
  uint32_t busy = scenario.blockIndex.x;
  uint32_t idle = last.scenario.blockIndex.x;
  const bool endsIdle = own.clean() && other.kind == Kind::Silent && scenario.cluster.x == 1;
  while (endsIdle && other.outcome != nullptr && !other.faulty() && busy + 1 < idle) {
    last.scenario.blockIndex.x = std::midpoint(busy, idle);
    other = testOneBlock(last, fault);
    (other.clean() ? busy : idle) = last.scenario.blockIndex.x;
  }
  return other.faulty() ? other : own;
}

Experiments::Result Experiments::test(const Plan &plan, const Input &input, int64_t value,
                                      const Sighting &fault, int direction) {
  // Looking for the nearest value that the guards admit is not worth it for a run that is refused.
  const bool mayRun = fault.is<ExcessCapacity>() || hasStepsLeft();
  const std::optional<Plan> next = change(plan, input, value, mayRun ? direction : 0);
  refused_ += !next && !mayRun && direction != 0 ? 1 : 0;
  return next ? test(*next, fault) : Result{};
}

} // namespace smemlint::verdict
