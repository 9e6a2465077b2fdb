#include "verdict/launch_case.h"

#include "smemlint/symbolic/expressions.h"
#include "verdict/intent.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace smemlint::verdict {

using symbolic::Condition;

namespace {

/// How often one fault is weighed again, from runs that show it under the conditions so far.
constexpr unsigned kMostAttempts = 3;

bool needsLargeData(const Weight &weight) {
  const std::optional<Condition> &condition = weight.observation.condition;
  return condition && condition->subject.kind == Input::Kind::DataScale && condition->bound == 0;
}

bool leavesItsRow(const Sighting &sighting) {
  const auto *overrun = std::get_if<OutOfBounds>(&sighting.event);
  return overrun != nullptr && overrun->subscript;
}

std::string nameOfSize(const symbolic::Launch &launch) {
  constexpr size_t kLongestFormula = 60;
  if (!launch.bytesSpelling.text.empty()) {
    return launch.bytesSpelling.text;
  }
  const std::string formula = spell(launch, launch.dynamicBytes);
  return formula.size() <= kLongestFormula ? formula : "dynamic bytes";
}

} // namespace

bool meets(const Plan &plan, const Condition &condition) {
  using enum Condition::Kind;
  const auto bytes = static_cast<int64_t>(plan.scenario.dynamicBytes.value_or(0));
  if (condition.kind >= BytesAtMost) {
    return condition.kind == Block ? plan.scenario.block == condition.block
                                   : bytes <= condition.bound;
  }
  if (condition.subject.kind == Input::Kind::DataScale && condition.bound == 0) {
    return !plan.unboundedData;
  }
  // A size that the run left open is as large as it needs to be.
  if (!plan.scenario.dynamicBytes && condition.kind == AtLeast &&
      feedsDynamicBytes(condition.subject, *plan.scenario.launch)) {
    return true;
  }
  const int64_t value = valueOf(plan, condition.subject);
  const int64_t other = condition.other ? valueOf(plan, *condition.other) : 0;
  switch (condition.kind) {
  case AtMost:
    return value <= condition.factor * other + condition.bound;
  case AtLeast:
    return value >= condition.factor * other + condition.bound;
  case MultipleOf:
    return value % condition.bound == 0;
  case PowerOfTwo:
    return (value & (value - 1)) == 0;
  default:
    return value * other <= condition.bound;
  }
}

bool LaunchCase::firstRunIsExact() const {
  if (explorer.outcomes().empty()) {
    return false;
  }
  const Outcome &first = explorer.outcomes().front();
  const symbolic::Scenario &scenario = first.plan.scenario;
  return first.result.isExact() &&
         (scenario.blockInferred || isConstant(launch(), launch().block)) &&
         isConstant(launch(), launch().cluster) &&
         isConstant(launch(), {&launch().dynamicBytes, 1});
}

const Weight *LaunchCase::add(const Outcome &outcome, const Sighting &sighting) {
  unsigned attempts = 0;
  for (Entry &entry : entries_) {
    if (entry.sighting.key != sighting.key || !isSameFault(entry.sighting, sighting)) {
      continue;
    }
    if (entry.weight.kind == Weight::Kind::Fault) {
      // A run that needs no assumption makes the better witness.
      if (entry.weight.observation.assumed &&
          !sighting.has(kUnderAssumption | kAtAssumedAddress | kAtDataIndex) &&
          !outcome.plan.scenario.blockAssumed && outcome.plan.scenario.blockIndex == kOrigin) {
        entry = {sighting, weigh(experiments_, explorer, outcome, sighting)};
      }
      return &entry.weight;
    }
    if (needsLargeData(entry.weight) && outcome.plan.boundedSite == kNone) {
      return &entry.weight;
    }
    ++attempts;
  }
  // An input that a condition already rules out has nothing new to show of sizes.
  const bool ruledOut = !std::ranges::all_of(
      conditions(), [&](const Condition &condition) { return meets(outcome.plan, condition); });
  const bool ofSizes = !sighting.is<Race>() || sighting.has(kAtAssumedAddress);
  if (attempts == kMostAttempts || (ruledOut && (attempts != 0 || ofSizes) &&
                                    sighting.has(kUnderAssumption | kAtAssumedAddress))) {
    return nullptr;
  }
  return &entries_.emplace_back(sighting, weigh(experiments_, explorer, outcome, sighting)).weight;
}

void LaunchCase::weighRun(const Outcome &outcome) {
  // Overruns first: their conditions rule out much of the rest. No number states the condition on
  // loaded sizes, so that one rules out only what follows in the same run.
  const std::vector<Sighting> &sightings = outcome.result.sightings;
  size_t tooLargeFrom = sightings.size();
  // An access that leaves its row or member, for inputs that are not meant, races with the next.
  std::set<uint32_t> strays;
  for (const bool overruns : {true, false}) {
    for (size_t index = 0; index < sightings.size(); ++index) {
      const Sighting &sighting = sightings[index];
      const bool follows =
          index > tooLargeFrom && sighting.has(kUnderAssumption | kAtAssumedAddress) &&
          (sighting.is<OutOfBounds, UninitializedRead>() || sighting.has(kAtDataIndex));
      const bool strayed = sighting.is<Race>() && (strays.contains(sighting.instruction) ||
                                                   strays.contains(sighting.otherInstruction));
      const Weight *weight = sighting.is<OutOfBounds>() == overruns && !follows && !strayed
                                 ? add(outcome, sighting)
                                 : nullptr;
      if (overruns && leavesItsRow(sighting) &&
          (weight == nullptr || weight->kind != Weight::Kind::Fault)) {
        strays.insert(sighting.instruction);
      }
      if (weight != nullptr && needsLargeData(*weight)) {
        tooLargeFrom = std::min(tooLargeFrom, index);
      }
    }
  }
}

bool LaunchCase::weighCapacity(const Plan &plan) {
  std::optional<Outcome> refusal = experiments_.refusal(plan);
  if (!refusal) {
    return false;
  }
  const Outcome &kept = refusals_.emplace_back(std::move(*refusal));
  const size_t before = entries_.size();
  add(kept, kept.result.sightings.front());
  // With several factors, the plainest condition is the one on the size itself.
  if (entries_.size() > before && kept.inputs.size() > 1 &&
      entries_.back().weight.kind == Weight::Kind::Condition) {
    Observation &observation = entries_.back().weight.observation;
    observation.condition = {Condition::Kind::BytesAtMost,
                             {.name = nameOfSize(launch())},
                             experiments_.mostDynamicBytes(observation.scenario)};
  }
  return true;
}

void LaunchCase::weighNewRuns() {
  if (!std::exchange(weighedCapacity_, true)) {
    for (const symbolic::Scenario &scenario : explorer.scenarios()) {
      weighCapacity({scenario});
    }
  }
  for (; weighed_ < explorer.outcomes().size(); ++weighed_) {
    const Outcome &outcome = explorer.outcomes()[weighed_];
    // Made-up sizes that CUDA refuses show nothing else.
    if (outcome.trapped() || (outcome.plan.scenario.bytesAssumed && weighCapacity(outcome.plan))) {
      continue;
    }
    weighRun(outcome);
  }
}

bool LaunchCase::showsFault() const {
  return std::ranges::any_of(explorer.outcomes(), [](const Outcome &run) {
    return !run.trapped() && !std::ranges::all_of(run.result.sightings, holdsForAnyBlock);
  });
}

bool LaunchCase::hasUnclearFault() const {
  return std::ranges::any_of(
      entries_, [](const Entry &entry) { return entry.weight.kind == Weight::Kind::Unclear; });
}

bool LaunchCase::hasProvableFault() const {
  return std::ranges::any_of(entries_, [](const Entry &entry) {
    const auto *misaligned = std::get_if<Misaligned>(&entry.sighting.event);
    return !entry.weight.observation.unmeant &&
           (misaligned != nullptr
                ? !misaligned->baseOnly
                : !entry.sighting.is<WarpAccess, UninitializedRead, PointerEscape, ExternAlias>());
  });
}

std::vector<Condition> LaunchCase::conditions() const {
  std::vector<Condition> all;
  for (const Entry &entry : entries_) {
    const Observation &observation = entry.weight.observation;
    if (!observation.unmeant || !observation.condition) {
      continue;
    }
    const Condition &condition = *observation.condition;
    const auto alike = std::ranges::find_if(all, [&](const Condition &other) {
      return other.kind == condition.kind && other.subject == condition.subject &&
             other.other == condition.other && other.factor == condition.factor;
    });
    if (alike == all.end()) {
      all.push_back(condition);
    } else if (condition.kind == Condition::Kind::MultipleOf) {
      alike->bound = std::lcm(alike->bound, condition.bound);
    } else {
      const bool lower = condition.kind == Condition::Kind::AtLeast;
      alike->bound =
          lower ? std::max(alike->bound, condition.bound) : std::min(alike->bound, condition.bound);
    }
  }
  return all;
}

const Outcome *LaunchCase::cleanRun() const {
  const std::vector<Condition> all = conditions();
  const auto found = std::ranges::find_if(explorer.outcomes(), [&](const Outcome &run) {
    return run.result.end == RunResult::End::Finished &&
           std::ranges::all_of(all, [&](const Condition &one) { return meets(run.plan, one); });
  });
  return found != explorer.outcomes().end() ? &*found : nullptr;
}

void LaunchCase::findControl() {
  const Outcome *clean = cleanRun();
  if (clean == nullptr || hasProvableFault()) {
    return;
  }
  Plan plan = clean->plan;
  plan.purpose = Plan::Purpose::Trial;
  plan.distinctIndexes = trustsDistinctIndexes;
  if (clean->result.sightings.empty() && !plan.distinctIndexes) {
    return;
  }
  plan.given.memory.clear();
  constexpr std::array<std::pair<uint64_t, Policy>, 4> kTries{{{kWarpSize + 1, Policy::Toward},
                                                               {3, Policy::Toward},
                                                               {kWarpSize + 1, Policy::Untaken},
                                                               {kWarpSize + 1, Policy::Away}}};
  for (const auto &[scale, policy] : kTries) {
    plan.dataScale = scale;
    plan.policy = policy;
    if (Outcome run = runner_.run(plan);
        run.result.end == RunResult::End::Finished && run.result.sightings.empty()) {
      control_ = std::move(run);
      return;
    }
  }
}

void LaunchCase::conclude(std::vector<Observation> &observations, Status &status) const {
  const Outcome *clean = control_ ? &*control_ : cleanRun();
  const Outcome *shown =
      clean != nullptr || explorer.outcomes().empty() ? clean : &explorer.outcomes().front();
  Observation launched = shown != nullptr ? observe(*shown, Launched{})
                                          : Observation{Launched{}, explorer.scenarios().front()};
  launched.assumed = launched.scenario.bytesAssumed || launched.scenario.blockInferred;
  observations.push_back(std::move(launched));

  for (const auto &[sighting, weight] : entries_) {
    const SourceLocation place = runner_.program().locationOf(sighting.instruction);
    const std::string line = std::to_string(place.line);
    if (sighting.is<OutOfBounds>() && weight.kind == Weight::Kind::Fault) {
      status.addOverrun(sighting.instruction);
    }
    if (weight.kind == Weight::Kind::Unclear) {
      const std::string example = spell(weight.observation.needs);
      status.addGap({"unweighed", place,
                     "some inputs show a fault at line " + line +
                         (example.empty() ? "" : " (" + example + ")") +
                         ", and no simple condition tells which; assert what the kernel needs, or "
                         "use --effort=deep"});
    } else if (weight.kind == Weight::Kind::Relation) {
      status.addRemark({"inferred-shape", place,
                        "line " + line +
                            " shows a fault if the block does not fit the arguments; "
                            "state the launch to check it"});
    } else if (!weight.observation.unmeant || !onlyExcludesZero(*weight.observation.condition)) {
      observations.push_back(weight.observation);
    }
  }
}

void LaunchCase::noteFates(Siblings &siblings) const {
  using enum Siblings::Fate;
  for (const Outcome &run : explorer.outcomes()) {
    for (const Sighting &sighting : run.result.sightings) {
      siblings.note(runner_.program(), sighting, Unexplained);
    }
  }
  for (const auto &[sighting, weight] : entries_) {
    siblings.note(runner_.program(), sighting,
                  weight.kind == Weight::Kind::Fault       ? Reported
                  : weight.kind == Weight::Kind::Condition ? Condition
                                                           : Unexplained);
  }
}

} // namespace smemlint::verdict
