#include "smemlint/checks/launches.h"

#include "checks/witness.h"

#include <set>

namespace smemlint::checks {

std::vector<Finding> listLaunches(const KernelContext &context,
                                  const std::vector<engine::Observation> &observations) {
  const Kernel kernel(context, observations);
  std::set<const launch::Launch *> listed;
  std::vector<Finding> notes;
  for (const engine::Observation &observation : observations) {
    const launch::Launch &launch = *observation.scenario.launch;
    if (!std::holds_alternative<engine::Launched>(observation.event) ||
        !listed.insert(&launch).second) {
      continue;
    }
    // Launches through one wrapper differ in their outermost call.
    const SourceLocation &place = launch.callers.empty() ? launch.location : launch.callers.back();
    notes.push_back({.rule = std::string(kLaunchRule),
                     .severity = Severity::Note,
                     .location = place.line != 0 ? place : context.program.location,
                     .kernel = context.program.name,
                     .witness = witnessOf(kernel, {.observation = &observation})});
  }
  return notes;
}

} // namespace smemlint::checks
