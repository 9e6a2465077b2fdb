#include "checks/check.h"
#include "checks/pictures/pictures.h"
#include "checks/repairs/repairs.h"
#include "checks/spelling.h"

namespace smemlint::checks::uninitialized_read {
namespace {

std::optional<Fault> observe(const Kernel &kernel, const verdict::Observation &observation) {
  const auto *event = std::get_if<execute::UninitializedRead>(&observation.event);
  if (event == nullptr) {
    return std::nullopt;
  }
  Fault fault = faultAt(kernel, observation, event->access,
                        spellAccess(kernel, event->access) + ", which no thread has written");
  if (event->useSite != kNone &&
      !sameLine(kernel.placeOfSite(event->useSite), fault.finding.location)) {
    fault.note(kernel.placeOfSite(event->useSite), "the value is used here");
  }
  fault.noteDeclaration(kernel);
  return fault;
}

void advise(const Kernel &kernel, Fault &fault) {
  const std::optional<Fix> clear = repairs::clearAccumulator(kernel, fault);
  fault.help(
      {},
      "shared memory starts with arbitrary contents: " +
          (clear ? clear->title
                 : "store to every cell that is read, or read only the cells that were stored"));
  repairs::offer(fault, clear);
  drawLayout(kernel, fault);
}

} // namespace

Check define() { return {.observe = observe, .advise = advise}; }

} // namespace smemlint::checks::uninitialized_read
