#include "verdict/proof.h"

#include "smemlint/program/targets.h"
#include "smemlint/symbolic/admitted_values.h"
#include "smemlint/symbolic/expressions.h"
#include "smemlint/verdict/excuses.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace smemlint::verdict {

using prove::Claim;
using prove::Doubt;
using symbolic::Condition;

namespace {

constexpr unsigned kMostConditions = 8;
constexpr unsigned kMostOpenClaims = 4;
constexpr size_t kMostProbes = 4;
constexpr uint32_t kLongDataLoop = 12;
constexpr int64_t kLargestEdge = 1 << 17;

std::string describe(const Program &program, const Doubt &doubt) {
  static constexpr std::array kClaims{"the launch's size fits", "the access stays in bounds",
                                      "the access is aligned", "all threads reach the barrier",
                                      "the store is free of races"};
  const std::string claim = kClaims[static_cast<size_t>(doubt.claim)];
  return (doubt.counterexample ? "cannot show that " : "the solver's budget ran out on whether ") +
         claim +
         (doubt.claim == Claim::Capacity ? "" : " at " + placeOf(program.sites[doubt.site]));
}

std::string describe(const Program &program, const symbolic::Launch &launch,
                     const prove::Trust &trust) {
  const Object &array = program.objects[trust.object];
  if (trust.kind == prove::Trust::Kind::Distinct) {
    return "indexes from data into '" + array.name + "' that differ between the threads that store";
  }
  if (trust.kind == prove::Trust::Kind::OwnRow) {
    return "indexes from data into '" + array.name + "' that keep each thread in its own row";
  }
  return "indexes from data within the " +
         (array.dynamic ? spell(launch, launch.dynamicBytes) : std::to_string(array.bytes)) +
         (array.dynamic && launch.location.line == 0 ? "" : " bytes") + " of '" + array.name + "'";
}

bool mayReplay(const Runner &runner) {
  constexpr uint64_t kSteps = 80'000'000;
  constexpr uint64_t kFewestSteps = 10'000'000;
  return runner.replaySteps() < runner.options.shareOf(kSteps, kFewestSteps);
}

/// By instruction; empty if there is none.
std::vector<bool> findToolkitAccesses(const Graph &graph) {
  const Program &program = graph.program;
  std::vector<bool> found;
  for (uint32_t object = 0; object < program.objects.size(); ++object) {
    const Object &memory = program.objects[object];
    if (memory.space != Space::Shared || memory.contents.empty()) {
      continue;
    }
    for (uint32_t id = 0; id < program.instructions.size(); ++id) {
      const Instruction &access = program.instructions[id];
      if ((graph.reads(access).shared | graph.writes(access).shared) ==
              graph.rootsOfObject(object).shared &&
          isToolkitScratch(program, id, object)) {
        found.resize(program.instructions.size());
        found[id] = true;
      }
    }
  }
  return found;
}

symbolic::Scenario withOnlyValue(symbolic::Scenario scenario, uint32_t index, int64_t value) {
  auto launch = std::make_shared<symbolic::Launch>(*scenario.launch);
  scenario.values[index] = launch->unknowns[index].min = launch->unknowns[index].max = value;
  scenario.launch = std::move(launch);
  return scenario;
}

/// The launch once for each value of the inputs that have only a few, such as a power of two up to
/// some limit. With those fixed, most of what the solver would labour at can be computed.
std::vector<symbolic::Scenario> splitIntoCases(const symbolic::Scenario &scenario,
                                               std::span<const Input> inputs) {
  constexpr size_t kMostCases = 16;
  std::vector<symbolic::Scenario> cases{scenario};
  for (const Input &input : inputs) {
    if (input.kind != Input::Kind::HostUnknown || input.max == 1) {
      continue;
    }
    const uint32_t index = input.slot.first;
    const std::vector<int64_t> values =
        admittedValues(*scenario.launch, index, kMostCases / cases.size());
    for (const symbolic::Scenario &whole :
         values.size() < 2 ? std::vector<symbolic::Scenario>() : std::exchange(cases, {})) {
      for (const int64_t value : values) {
        cases.push_back(withOnlyValue(whole, index, value));
      }
    }
  }
  return cases;
}

Plan enlarged(Plan plan, std::span<const Input> inputs, uint32_t mostThreads) {
  for (const Input &input : inputs) {
    const int64_t value = std::max<int64_t>(3 * valueOf(plan, input), 3 * kMostThreads);
    plan = withValue(plan, input, value, mostThreads).value_or(plan);
  }
  return plan;
}

} // namespace

Proof::Proof(Runner &runner, LaunchCase &launch, std::string architecture, uint64_t budget)
    : runner_(runner), launch_(launch), architecture_(std::move(architecture)), budget_(budget),
      generic_(launch.explorer.outcomes().front().plan), exempt_(findToolkitAccesses(runner.graph)),
      whole_(generic_.scenario) {
  for (const uint32_t side : generic_.scenario.guessedSides) {
    whole_ = withOnlyValue(whole_, side, whole_.values[side]);
    launch.assumptions.push_back(whole_.launch->unknowns[side].name +
                                 " == " + std::to_string(whole_.values[side]));
  }
}

void Proof::start(Detail detail) {
  spent_ += prover_ ? prover_->spent() : 0;
  prove::Prover::Options options{architecture_, runner_.options.effort,
                                 budget_ - std::min(budget_, spent_), exempt_};
  for (const ArgumentValue &argument : launch_.explorer.outcomes().front().result.arguments) {
    options.arguments[{argument.parameter, argument.offset}] = argument.bits;
  }
  prover_.emplace(runner_.graph, runner_.slice(detail), case_, std::move(options));
  for (const Condition &condition : assumed_) {
    prover_->assume(condition);
  }
}

std::optional<Plan> Proof::planFor(const prove::Example &example) const {
  Plan plan = generic_;
  plan.purpose = Plan::Purpose::Counterexample;
  plan.scale = generic_.argumentScale();
  plan.given.memory = example.given.memory;
  for (const auto &[slot, value] : example.given.arguments) {
    plan.given.arguments[slot] = value;
  }
  plan.scenario.values = example.values;
  plan.scenario.blockIndex = example.blockIndex;
  return reevaluate(plan.scenario, runner_.mostThreads()) ? std::optional(std::move(plan))
                                                          : std::nullopt;
}

bool Proof::replay(const Doubt &doubt, Plan plan) {
  const auto shows = [&](const Plan &variant) {
    const Outcome &outcome = launch_.explorer.add(variant);
    return !outcome.trapped() &&
           std::ranges::any_of(outcome.result.sightings, [&](const Sighting &sighting) {
             return doubt.claim == Claim::Race ? sighting.is<Race>()
                                               : sighting.is<OutOfBounds, Misaligned, Divergence>();
           });
  };
  plan.unboundedData = doubt.data == Doubt::Data::UnboundedSize;
  plan.boundedSite = doubt.data == Doubt::Data::BoundedIndex ? doubt.site : kNone;
  if (shows(plan)) {
    return true;
  }
  // The model says nothing of floats, nor of what passes through shared memory.
  const Outcome &first = launch_.explorer.outcomes().back();
  if (std::exchange(showedNothing_, true)) {
    return false;
  }
  if (!first.choseData) {
    const std::vector<Input> inputs = first.inputs;
    return !inputs.empty() && shows(enlarged(std::move(plan), inputs, runner_.mostThreads()));
  }
  const bool counts = doubt.claim == Claim::Bounds && (first.result.taints & kOrder) != 0;
  plan.policy = counts ? Policy::Toward : Policy::Mixed;
  plan.dataTrips = counts ? kLongDataLoop : plan.dataTrips;
  plan.unboundedData |= counts;
  return shows(plan);
}

bool Proof::resolve(const Doubt &doubt) {
  std::optional<Plan> plan = doubt.counterexample ? planFor(*doubt.counterexample) : std::nullopt;
  if (!plan || (doubt.claim != Claim::Capacity && !mayReplay(runner_))) {
    return false;
  }
  const auto assumeBroken = [&] {
    bool any = false;
    for (const Condition &condition : launch_.conditions()) {
      if (assumed_.size() < kMostConditions && std::ranges::count(assumed_, condition) == 0 &&
          !meets(*plan, condition) && prover_->assume(condition)) {
        assumed_.push_back(condition);
        any = true;
      }
    }
    return any;
  };
  // A size that the samples left open now has a value.
  if (doubt.claim == Claim::Capacity || doubt.claim == Claim::Bounds) {
    plan->scenario.dynamicBytes = 0;
    reevaluate(plan->scenario, runner_.mostThreads());
  }
  if (assumeBroken()) {
    return true;
  }
  const bool shown =
      doubt.claim == Claim::Capacity ? launch_.weighCapacity(*plan) : replay(doubt, *plan);
  launch_.weighNewRuns();
  if (doubt.data == Doubt::Data::UnboundedSize && shown && !launch_.hasProvableFault()) {
    prover_->trustData();
    return true;
  }
  if (assumeBroken()) {
    return true;
  }
  // Stores that collide may be of one value.
  if (!shown && doubt.claim == Claim::Race && launch_.unproved.empty() &&
      !std::exchange(comparesValues_, true)) {
    start(Detail::StoredValues);
    return true;
  }
  return false;
}

void Proof::makeModel() {
  case_ = whole_;
  start(Detail::Addresses);
}

void Proof::attempt() {
  const std::vector<symbolic::Scenario> cases =
      splitIntoCases(whole_, launch_.explorer.outcomes().front().inputs);
  for (const symbolic::Scenario &one : cases) {
    case_ = one;
    start(comparesValues_ ? Detail::StoredValues : Detail::Addresses);
    attemptCase();
    trusted_.insert(prover_->trusted().begin(), prover_->trusted().end());
    if (!launch_.unproved.empty()) {
      break;
    }
  }
  // What is asked from here on is asked of all cases.
  if (cases.size() > 1) {
    makeModel();
  }
  if (launch_.unproved.empty()) {
    conclude();
  }
}

void Proof::attemptCase() {
  if (!prover_->obstacle().empty()) {
    launch_.unproved =
        "the prover does not follow " + prover_->obstacle() + " where unknowns decide what runs";
  }
  for (unsigned open = 0; open < kMostOpenClaims;) {
    const std::optional<Doubt> doubt = prover_->next();
    if (!doubt) {
      break;
    }
    if (!resolve(*doubt)) {
      launch_.unproved =
          launch_.unproved.empty() ? describe(runner_.program(), *doubt) : launch_.unproved;
      prover_->skip();
      open += doubt->counterexample ? 1 : 2;
    }
  }
}

/// A condition that nothing meets proves nothing, so some run must meet them all.
void Proof::conclude() {
  if (launch_.cleanRun() == nullptr) {
    for (const Condition &condition : launch_.conditions()) {
      prover_->assume(condition);
    }
    if (const std::optional<prove::Example> example = prover_->example()) {
      if (std::optional<Plan> plan = planFor(*example)) {
        for (const Condition &condition : launch_.conditions()) {
          if (condition.subject.kind == Input::Kind::DataScale && condition.bound != 0) {
            plan->dataScale = condition.bound;
          }
        }
        launch_.explorer.add(*plan);
        launch_.weighNewRuns();
      }
    }
  }
  if (launch_.cleanRun() == nullptr) {
    launch_.unproved = "found no input that meets the conditions and the assertions";
    return;
  }
  launch_.proved = true;
  for (const prove::Trust &trust : trusted_) {
    launch_.trustsDistinctIndexes |= trust.kind == prove::Trust::Kind::Distinct;
    launch_.assumptions.push_back(describe(runner_.program(), launch_.launch(), trust));
  }
  if (!exempt_.empty()) {
    launch_.assumptions.emplace_back(
        "groups of several warps whose operations all their threads call");
  }
}

void Proof::probeEdges() {
  size_t probes = 0;
  const std::vector<bool> guarded = unknownsOf(launch_.launch(), launch_.launch().guards);
  for (const Input &input : std::vector(launch_.explorer.outcomes().front().inputs)) {
    const auto admits = [&](int64_t value) {
      return withValue(generic_, input, value, runner_.mostThreads());
    };
    const int64_t usual = valueOf(generic_, input);
    if (input.kind != Input::Kind::HostUnknown || input.max == 1 || !guarded[input.slot.first]) {
      continue;
    }
    for (int64_t refused : {kLargestEdge, int64_t{0}}) {
      if (admits(refused) || probes == kMostProbes || !mayReplay(runner_)) {
        continue;
      }
      int64_t admitted = usual;
      while (std::abs(refused - admitted) > 1) {
        const int64_t middle = std::midpoint(admitted, refused);
        (admits(middle) ? admitted : refused) = middle;
      }
      if (std::optional<Plan> plan = admits(admitted); plan && admitted != usual) {
        plan->purpose = Plan::Purpose::Counterexample;
        launch_.explorer.add(*plan);
        ++probes;
      }
    }
  }
}

void Proof::probeUnwritten() {
  if (!mayReplay(runner_)) {
    return;
  }
  for (const Condition &condition : launch_.conditions()) {
    prover_->assume(condition);
  }
  for (const prove::Example &example : prover_->findSkippedStores(kMostProbes)) {
    if (const std::optional<Plan> plan = planFor(example)) {
      launch_.explorer.add(*plan);
    }
  }
  probeEdges();
}

bool Proof::refuteOrReach(uint32_t block) {
  const prove::Prover::Reach reach = prover_->reach(block);
  const std::optional<Plan> plan = reach.example ? planFor(*reach.example) : std::nullopt;
  if (plan && mayReplay(runner_)) {
    launch_.explorer.add(*plan);
  }
  return reach.impossible;
}

} // namespace smemlint::verdict
