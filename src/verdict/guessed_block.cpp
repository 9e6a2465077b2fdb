#include "verdict/guessed_block.h"

#include "smemlint/symbolic/expressions.h"

#include <algorithm>

namespace smemlint::verdict {

using symbolic::Condition;
using Result = Experiments::Result;

bool otherSideFits(Experiments &experiments, const Plan &plan, const Sighting &sighting) {
  for (const uint32_t side : plan.scenario.guessedSides) {
    const symbolic::Unknown &unknown = plan.scenario.launch->unknowns[side];
    const Input input{Input::Kind::HostUnknown, {side, 0}, unknown.min, unknown.max};
    for (const int64_t value : {valueOf(plan, input) / 2, valueOf(plan, input) * 2}) {
      const Result result = experiments.test(plan, input, value, sighting);
      if (result.clean() && result.outcome->result.sightings.empty() &&
          !result.outcome->readUnwritten) {
        return true;
      }
    }
  }
  return false;
}

bool otherShapeIsClean(Experiments &experiments, const Explorer &explorer, const Plan &plan,
                       const Sighting &sighting) {
  const auto showsFault = [&](const Dim3 &block) {
    // The shape was tried with other inputs, which may have ordered the threads.
    Plan alike = plan;
    alike.scenario.block = block;
    return std::ranges::any_of(explorer.otherShapes(),
                               [&](const Outcome &run) {
                                 return run.plan.scenario.block == block &&
                                        experiments.read(run, sighting).faulty();
                               }) ||
           (sighting.is<Race, Divergence>() && experiments.testOneBlock(alike, sighting).faulty());
  };
  return std::ranges::any_of(explorer.otherShapes(), [&](const Outcome &other) {
    const Dim3 &block = other.plan.scenario.block;
    return block != plan.scenario.block && experiments.read(other, sighting).clean() &&
           !showsFault(block);
  });
}

bool isMereRelation(const Cure &cure) {
  const symbolic::Scenario &scenario = cure.witness.outcome->plan.scenario;
  const Condition &condition = cure.condition;
  const bool ofShape =
      !feeds(condition.subject, *scenario.launch, scenario.launch->grid) &&
      (condition.bound == scenario.block.x || condition.bound == scenario.block.y ||
       condition.bound == static_cast<int64_t>(scenario.block.volume()));
  return scenario.blockInferred &&
         (!cure.witness.sighting->is<OutOfBounds>() || condition.kind != Condition::Kind::AtMost ||
          condition.other || ofShape || condition.subject.kind == Input::Kind::DataScale);
}

bool racesOnlyAcrossTrips(const Cure &cure) {
  const Sighting &fault = *cure.witness.sighting;
  return !fault.has(kAtDataIndex) && endsRacingLoopSooner(cure) &&
         std::ranges::none_of(cure.clean.front()->result.sightings, &Sighting::is<Race>);
}

bool overlapsOtherStore(const Sighting &fault) {
  return fault.is<Race>() && fault.both(Trait::kWrite) && !fault.either(Trait::kAtomic) &&
         fault.instruction != fault.otherInstruction;
}

bool takesBlockAsArgument(Experiments &experiments, const Result &witness,
                          std::span<const Input> inputs) {
  const Plan &plan = witness.outcome->plan;
  return std::ranges::any_of(inputs, [&](const Input &input) {
    return input.kind == Input::Kind::Argument &&
           experiments.test(plan, input, plan.scenario.block.x, *witness.sighting).clean();
  });
}

} // namespace smemlint::verdict
