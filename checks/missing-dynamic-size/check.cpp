#include "checks/check.h"
#include "checks/overruns.h"

namespace smemlint::checks::missing_dynamic_size {
namespace {

std::optional<Fault> observe(const Kernel &kernel, const verdict::Observation &observation) {
  if (observation.scenario.dynamicBytes != 0U ||
      overrunBlamedOn(Blame::Launch, kernel, observation) == nullptr) {
    return std::nullopt;
  }
  const std::string &size = observation.scenario.launch->bytesSpelling.text;
  return launchSizeFault(kernel, observation,
                         "no dynamic shared memory" +
                             (size.empty() || size == "0" ? "" : " ('" + size + "' is 0)"));
}

} // namespace

Check define() {
  return {.observe = observe, .explains = followsFromOverrun, .advise = adviseLaunchSize};
}

} // namespace smemlint::checks::missing_dynamic_size
