#include "checks/check.h"
#include "checks/races.h"

namespace smemlint::checks::cub_storage_reuse {
namespace {

/// The site of the user's call to the collective that makes an access.
uint32_t callOf(const Kernel &kernel, const execute::Access &access) {
  const uint32_t call = kernel.program.siteOf(access.instruction).collective;
  return call == kNone ? kernel.program.instructions[access.instruction].site : call;
}

/// The innermost loop around both calls, if the second comes no later in its body than the first.
uint32_t loopBetween(const Kernel &kernel, const execute::CollectiveReuse &reuse) {
  if (reuse.later.instruction > reuse.earlier.instruction &&
      callOf(kernel, reuse.earlier) != callOf(kernel, reuse.later)) {
    return kNone;
  }
  for (uint32_t loop = kernel.program.loops.size(); loop-- > 0;) {
    const Span span = kernel.spanOfLoop(loop);
    if (kernel.program.sites[kernel.program.loops[loop].site].collective == kNone &&
        span.contains(reuse.earlier.instruction) && span.contains(reuse.later.instruction)) {
      return loop;
    }
  }
  return kNone;
}

std::optional<Fault> observe(const Kernel &kernel, const verdict::Observation &observation) {
  const auto *reuse = std::get_if<execute::CollectiveReuse>(&observation.event);
  if (reuse == nullptr) {
    return std::nullopt;
  }
  const uint32_t first = callOf(kernel, reuse->earlier);
  const uint32_t second = callOf(kernel, reuse->later);
  Fault fault = faultAbout(observation, reuse->later, kernel.placeOfSite(second),
                           "this collective reuses '" + kernel.object(reuse->later.object).name +
                               "' while other threads may still be inside the previous one");
  fault.threads.push_back(reuse->earlier.thread.index);
  fault.noteCallers(kernel, second);
  fault.note(
      kernel.placeOfSite(first),
      std::string("the previous collective is called here") +
          (loopBetween(kernel, *reuse) == kNone ? "" : ", in the previous trip of the loop") +
          ", with no barrier in between",
      Role::Access);
  fault.noteCallers(kernel, first);
  return fault;
}

bool explains(const Kernel &kernel, const Fault &cause, const Fault &effect) {
  return effect.object == cause.object &&
         kernel.program.siteOf(effect.instruction).collective != kNone;
}

void advise(const Kernel &kernel, Fault &fault) {
  const auto &reuse = *fault.event<execute::CollectiveReuse>();
  adviseBarrier(kernel, fault, callOf(kernel, reuse.earlier), callOf(kernel, reuse.later),
                loopBetween(kernel, reuse), "__syncthreads()");
}

} // namespace

Check define() { return {.observe = observe, .explains = explains, .advise = advise}; }

} // namespace smemlint::checks::cub_storage_reuse
