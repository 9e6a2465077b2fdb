#include "verdict/loaded_sizes.h"

#include <algorithm>

namespace smemlint::verdict {

using Result = Experiments::Result;

namespace {

constexpr uint64_t kSmallDatum = kWarpSize + 1;
constexpr uint64_t kRoundDatum = 8192;
constexpr uint64_t kLargeDatum = 9000;

bool isSize(uint64_t datum) { return datum > kWarpSize; }

bool loadsSizes(const Outcome &outcome) {
  return std::ranges::count(outcome.inputs, symbolic::Input::Kind::DataScale,
                            &symbolic::Input::kind) != 0 ||
         std::ranges::any_of(outcome.plan.given.memory,
                             [](const auto &given) { return isSize(given.second); });
}

Result testWithSizes(Experiments &experiments, Plan plan, const Sighting &fault, uint64_t size) {
  plan.scale = plan.argumentScale();
  plan.dataScale = size;
  for (auto &[address, datum] : plan.given.memory) {
    datum = isSize(datum) && plan.boundedSite == kNone ? size : datum;
  }
  return experiments.test(plan, fault);
}

bool hasMoreTrips(const Graph &graph, uint32_t instruction, const Outcome &a, const Outcome &b) {
  const Program &program = graph.program;
  for (uint32_t loop = program.blocks[graph.blockOf(instruction)].loop; loop != kNone;
       loop = program.loops[loop].parent) {
    if (a.result.coverage.trips[loop] > b.result.coverage.trips[loop]) {
      return true;
    }
  }
  return false;
}

/// Whether an access that starts inside its array goes on beyond it as loaded sizes grow. Under a
/// clamp it would not.
bool growsWithData(Experiments &experiments, const Outcome &outcome, const Sighting &fault) {
  if ((outcome.result.coverage.instructions[fault.instruction] & kResolved) == 0) {
    return false;
  }
  const auto with = [&](uint64_t size) {
    return testWithSizes(experiments, outcome.plan, fault, size);
  };
  const auto reach = [](const Result &result) {
    return std::get<OutOfBounds>(result.sighting->event).neededBytes;
  };
  const Result large = with(kLargeDatum);
  const Result larger = large.faulty() ? with(2 * kLargeDatum) : Result{};
  return larger.faulty() &&
         (reach(larger) > reach(large) ||
          (hasMoreTrips(experiments.graph(), fault.instruction, *larger.outcome, *large.outcome) &&
           with(kSmallDatum).clean()));
}

/// Whether cells are unwritten for large sizes, round or not, and not for a small ragged one.
bool outgrowsTheStores(Experiments &experiments, const Outcome &outcome, const Sighting &fault) {
  const auto with = [&](uint64_t size) {
    return testWithSizes(experiments, outcome.plan, fault, size);
  };
  return with(kSmallDatum).clean() && with(kRoundDatum).faulty() && with(kLargeDatum).faulty();
}

/// Whether it is at a count that has grown in a loop which went on for longer than its data was
/// meant to keep it.
bool followsLongDataLoop(const Graph &graph, const Outcome &outcome, const Sighting &sighting) {
  const Program &program = graph.program;
  const Coverage &coverage = outcome.result.coverage;
  const auto endsByData = [&](uint32_t loop) {
    for (uint32_t index = program.loops[loop].header; index <= program.loops[loop].latch; ++index) {
      const Block &block = program.blocks[index];
      if ((coverage.blocks[index] & kOnData) != 0 &&
          graph.inLoop(block.target, loop) != graph.inLoop(block.otherwise, loop)) {
        return true;
      }
    }
    return false;
  };
  if (!sighting.has(kAtDataIndex) || !sighting.has(kAtAssumedAddress)) {
    return false;
  }
  for (uint32_t loop = program.blocks[graph.blockOf(sighting.instruction)].loop; loop != kNone;
       loop = program.loops[loop].parent) {
    if (coverage.trips[loop] > outcome.plan.dataTrips && endsByData(loop) &&
        (coverage.instructions[sighting.instruction] & kResolved) != 0) {
      return true;
    }
  }
  return false;
}

} // namespace

bool needsLargeLoadedSizes(Experiments &experiments, const Outcome &outcome,
                           const Sighting &fault) {
  if (fault.is<UninitializedRead>()) {
    return loadsSizes(outcome) && outgrowsTheStores(experiments, outcome, fault);
  }
  return fault.is<OutOfBounds>() &&
         (outcome.plan.unboundedData || followsLongDataLoop(experiments.graph(), outcome, fault) ||
          (loadsSizes(outcome) && growsWithData(experiments, outcome, fault)));
}

} // namespace smemlint::verdict
