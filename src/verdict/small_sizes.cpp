#include "verdict/small_sizes.h"

#include "verdict/intent.h"

#include <algorithm>

namespace smemlint::verdict {

using Result = Experiments::Result;

namespace {

/// Which access comes upon the end of the launch's bytes changes with the sizes.
bool lacksBytes(const Program &program, const Outcome &run) {
  return std::ranges::any_of(run.result.sightings, [&](const Sighting &sighting) {
    return passesDynamicBytes(program, run.plan, sighting);
  });
}

} // namespace

bool showsAtSmallSizes(Experiments &experiments, Explorer &explorer, const Result &witness) {
  const Sighting &fault = *witness.sighting;
  const Plan &plan = witness.outcome->plan;
  if (!fault.is<Race, OutOfBounds>() || fault.has(kAtDataIndex) || plan.scenario.blockAssumed) {
    return false;
  }
  const bool blamesLaunch = passesDynamicBytes(experiments.program(), plan, fault);
  const auto showsAt = [&](uint64_t size) {
    const std::optional<Plan> small = explorer.smallPlan(size);
    const Result result = small ? experiments.test(*small, fault) : Result{};
    return result.faulty() || (blamesLaunch && result.outcome != nullptr &&
                               lacksBytes(experiments.program(), *result.outcome));
  };
  if (fault.is<OutOfBounds>() && !fault.has(kAtAssumedAddress)) {
    return showsAt(kSmallSize);
  }
  // Where inputs move the address, it must show at ordinary sizes too. An overrun may be a
  // product's fault, which only sizes of 1 rule out.
  return plan.purpose == Plan::Purpose::Generic &&
         (fault.is<Race>() || (blamesLaunch && showsAt(1))) && showsAt(kSmallSize);
}

} // namespace smemlint::verdict
