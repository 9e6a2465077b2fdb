#include "checks/check.h"
#include "checks/overruns.h"
#include "checks/spelling.h"

namespace smemlint::checks::dynamic_size_too_small {
namespace {

std::optional<Fault> observe(const Kernel &kernel, const verdict::Observation &observation) {
  if (observation.scenario.dynamicBytes.value_or(0) == 0 ||
      overrunBlamedOn(Blame::Launch, kernel, observation) == nullptr) {
    return std::nullopt;
  }
  return launchSizeFault(kernel, observation,
                         spellDynamicSize(observation.scenario) + " of dynamic shared memory");
}

} // namespace

Check define() {
  return {.observe = observe, .explains = followsFromOverrun, .advise = adviseLaunchSize};
}

} // namespace smemlint::checks::dynamic_size_too_small
