#include "checks/overruns.h"
#include "checks/pictures/pictures.h"
#include "checks/repairs/repairs.h"
#include "checks/repairs/statements.h"
#include "checks/spelling.h"

#include <algorithm>

namespace smemlint::checks {
namespace {

uint64_t neededBytes(const execute::OutOfBounds &overrun) {
  return std::max<uint64_t>(overrun.neededBytes, overrun.access.offset + overrun.access.bytes);
}

std::string describeRemedy(const Kernel &kernel, const Fault &fault) {
  const symbolic::Scenario &scenario = fault.scenario();
  const uint64_t needed = neededBytes(*fault.event<execute::OutOfBounds>());
  const auto *written = codeAt(kernel, scenario.launch->location).in(&FileOutline::launches);
  if (scenario.dynamicBytes.value_or(0) * kernel.elementOf(fault.object).bytes == needed &&
      (written == nullptr || !written->bytesHaveSizeof)) {
    return "the size is in bytes, not elements: multiply it by the element's size";
  }
  if (fault.observation->assumed) {
    return "compute the dynamic size from all that the kernel touches; these values need " +
           counted(needed, "byte");
  }
  std::string text = "give the launch a dynamic size of at least " + counted(needed, "byte");
  if (const uint64_t threads = scenario.block.volume(); threads > 1 && needed % threads == 0) {
    text += " (" + std::to_string(needed / threads) + " for each of its " +
            counted(threads, "thread") + ")";
  }
  return text;
}

} // namespace

Fault launchSizeFault(const Kernel &kernel, const verdict::Observation &observation,
                      const std::string &given) {
  const auto &overrun = std::get<execute::OutOfBounds>(observation.event);
  const program::Object &array = kernel.object(overrun.access.object);
  const SourceLocation &launch = observation.scenario.launch->location;
  const uint64_t needed = neededBytes(overrun);
  const program::Type element = kernel.elementOf(overrun.access.object);
  std::string message = "the launch gives " + given + ", but '" + kernel.program.name + "' needs " +
                        counted(needed, "byte") + " for '" + array.name + "'";
  if (element.bytes > 1 && needed % element.bytes == 0) {
    message +=
        ": " + counted(needed / element.bytes, "element") + " of " + counted(element.bytes, "byte");
  }
  Fault fault =
      faultAbout(observation, overrun.access,
                 launch.line == 0 ? kernel.placeOf(overrun.access.instruction) : launch, message);
  fault.weight = needed;
  fault.noteAccess(kernel, overrun.access, spellAccess(kernel, overrun.access) + " here");
  fault.noteDeclaration(kernel);
  return fault;
}

void adviseLaunchSize(const Kernel &kernel, Fault &fault) {
  const symbolic::Launch &launch = *fault.scenario().launch;
  drawLayout(kernel, fault);
  if (const std::optional<Fix> unfreeze = repairs::unfreezeSize(kernel, launch);
      unfreeze && !launch.callers.empty()) {
    fault.help(unfreeze->edits.front().begin,
               "'" + launch.bytesSpelling.text + "' is static, so it keeps the first call's value");
    repairs::offer(fault, unfreeze);
  } else {
    fault.help(launch.bytesSpelling.begin, describeRemedy(kernel, fault));
  }
  const uint64_t needed = neededBytes(*fault.event<execute::OutOfBounds>());
  repairs::offer(fault, repairs::resizeLaunch(kernel, fault, needed));
}

} // namespace smemlint::checks
