#include "checks/check.h"
#include "checks/pictures/pictures.h"
#include "checks/spelling.h"

namespace smemlint::checks::pointer_escape {
namespace {

std::optional<Fault> observe(const Kernel &kernel, const verdict::Observation &observation) {
  const auto *event = std::get_if<execute::PointerEscape>(&observation.event);
  if (event == nullptr) {
    return std::nullopt;
  }
  Fault fault = faultAt(
      kernel, observation, kernel.program.instructions[event->instruction].site, event->thread,
      spell(kernel, event->thread) + " stores the address of shared '" +
          kernel.object(event->object).name + "' in global memory, where it outlives the block");
  fault.object = event->object;
  fault.instruction = event->instruction;
  fault.noteDeclaration(kernel);
  return fault;
}

void advise(const Kernel &kernel, Fault &fault) {
  drawTimeline(kernel, fault);
  fault.help({}, "copy the data to global memory, or store an index in place of the address");
}

} // namespace

Check define() { return {.observe = observe, .advise = advise}; }

} // namespace smemlint::checks::pointer_escape
