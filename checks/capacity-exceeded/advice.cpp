#include "advice.h"

#include "checks/pictures/pictures.h"
#include "checks/repairs/repairs.h"
#include "checks/spelling.h"
#include "smemlint/program/targets.h"

namespace smemlint::checks::capacity_exceeded {

void advise(const Kernel &kernel, Fault &fault) {
  const symbolic::Scenario &scenario = fault.scenario();
  drawLayout(kernel, fault);
  if (!fault.dependsOnLaunch) {
    fault.help({}, "shrink the arrays, or use extern __shared__ memory and opt in to its size");
    return;
  }
  const uint64_t limit =
      program::mostSharedBytes(scenario.launch->architectureOr(kernel.context.architecture))
          .value_or(UINT64_MAX);
  if (*scenario.dynamicBytes > limit - staticUse(kernel.program).bytes) {
    fault.help({}, "use smaller tiles, or fewer of them at a time");
    return;
  }
  if (scenario.optInBytes) {
    fault.help({}, "opt in to the launch's own size, " + counted(*scenario.dynamicBytes, "byte") +
                       " here");
    return;
  }
  fault.help({}, "before the launch, " + vocabularyOf(kernel).optIn + " with the launch's size");
  repairs::offer(fault, repairs::optIn(kernel, *scenario.launch));
}

} // namespace smemlint::checks::capacity_exceeded
