#include "smemlint/checks/launches.h"

#include "checks/witness.h"

#include <set>

namespace smemlint::checks {

std::vector<Finding> listLaunches(const KernelContext &context,
                                  const std::vector<verdict::Observation> &observations) {
  const Kernel kernel(context, observations);
  std::set<const symbolic::Launch *> listed;
  std::vector<Finding> notes;
  for (const verdict::Observation &observation : observations) {
    const symbolic::Launch &launch = *observation.scenario.launch;
    if (!std::holds_alternative<execute::Launched>(observation.event) ||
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
