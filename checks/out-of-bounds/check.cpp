#include "checks/check.h"
#include "checks/overruns.h"

namespace smemlint::checks::out_of_bounds {
namespace {

std::optional<Fault> observe(const Kernel &kernel, const verdict::Observation &observation) {
  const execute::OutOfBounds *overrun = overrunBlamedOn(Blame::Access, kernel, observation);
  if (overrun == nullptr) {
    return std::nullopt;
  }
  Fault fault = faultAt(kernel, observation, overrun->access, describeOverrun(kernel, *overrun));
  if (overrun->access.dataIndexed) {
    fault.soften();
  }
  fault.noteDeclaration(kernel);
  return fault;
}

void advise(const Kernel & /*kernel*/, Fault &fault) {
  const auto &overrun = *fault.event<execute::OutOfBounds>();
  const bool below = overrun.subscript ? overrun.subscript->index < 0 : overrun.access.offset < 0;
  fault.help({}, below ? "guard the access, or shift the index so that it starts at 0"
                       : "guard the access, or make the array large enough for every index");
}

} // namespace

Check define() { return {.observe = observe, .explains = followsFromOverrun, .advise = advise}; }

} // namespace smemlint::checks::out_of_bounds
