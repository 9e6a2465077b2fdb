#include "checks/check.h"
#include "checks/spelling.h"

namespace smemlint::checks::stuck_loop {
namespace {

std::optional<Fault> observe(const Kernel &kernel, const verdict::Observation &observation) {
  const auto *event = std::get_if<execute::StuckLoop>(&observation.event);
  if (event == nullptr) {
    return std::nullopt;
  }
  Fault fault = faultAt(kernel, observation, kernel.program.loops[event->loop].site, event->thread,
                        spell(event->thread) + " never leaves this loop: after the first trip, "
                                               "nothing changes that its exit depends on");
  fault.instruction = kernel.spanOfLoop(event->loop).begin;
  fault.mayNotEnd = true;
  return fault;
}

void advise(const Kernel & /*kernel*/, Fault &fault) {
  fault.help({}, "update what the condition tests; to wait for another thread, read the flag as "
                 "an atomic or volatile");
}

} // namespace

Check define() { return {.observe = observe, .advise = advise}; }

} // namespace smemlint::checks::stuck_loop
