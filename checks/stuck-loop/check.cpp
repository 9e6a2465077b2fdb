#include "checks/check.h"
#include "checks/pictures/pictures.h"
#include "checks/spelling.h"

#include <algorithm>

namespace smemlint::checks::stuck_loop {
namespace {

std::optional<Fault> observe(const Kernel &kernel, const verdict::Observation &observation) {
  const auto *event = std::get_if<execute::StuckLoop>(&observation.event);
  if (event == nullptr) {
    return std::nullopt;
  }
  Fault fault =
      faultAt(kernel, observation, kernel.program.loops[event->loop].site, event->thread,
              spell(kernel, event->thread) + " never leaves this loop: after the first trip, "
                                             "nothing changes that its exit depends on");
  fault.instruction = kernel.spanOfLoop(event->loop).begin;
  fault.mayNotEnd = true;
  return fault;
}

void advise(const Kernel &kernel, Fault &fault) {
  const Span loop = kernel.spanOfLoop(fault.event<execute::StuckLoop>()->loop);
  const auto first = kernel.program.instructions.begin();
  const bool mayPoll = std::any_of(first + loop.begin, first + loop.end, [](const auto &step) {
    return step.op == program::Op::Load && !step.has(program::kVolatile) &&
           !step.has(program::kAtomic);
  });
  fault.help(
      {},
      std::string("update what the condition tests") +
          (mayPoll ? "; to wait for another thread, read the flag as an atomic or volatile" : ""));
  drawTimeline(kernel, fault);
}

} // namespace

Check define() { return {.observe = observe, .advise = advise}; }

} // namespace smemlint::checks::stuck_loop
