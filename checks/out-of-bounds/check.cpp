#include "checks/check.h"
#include "checks/overruns.h"
#include "checks/pictures/pictures.h"
#include "checks/repairs/repairs.h"

#include <algorithm>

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

std::string remedy(const Kernel &kernel, const Fault &fault) {
  const auto &overrun = *fault.event<execute::OutOfBounds>();
  const uint32_t type = kernel.object(fault.object).type;
  if (overrun.access.dataIndexed) {
    return "test or clamp the index, which comes from the data, against the array's real length";
  }
  if (overrun.subscript ? overrun.subscript->index < 0 : overrun.access.offset < 0) {
    return "guard the access, or shift the index so that it starts at the first element";
  }
  if (!kernel.leavesObject(overrun.access, fault.scenario())) {
    return "keep each subscript within its own dimension, or widen that dimension";
  }
  if (fault.scenario().dynamicBytes.value_or(0) != 0 &&
      std::ranges::none_of(kernel.program.objects, &program::Object::dynamic)) {
    return "the launch's dynamic bytes do not extend this array; reach them through an "
           "'extern __shared__' one, or guard the access";
  }
  const bool isArray =
      type == kNone || kernel.program.types[type].kind == program::Type::Kind::Array;
  return isArray ? "guard the access, or make the array large enough for every index"
                 : "keep the access within the variable, or declare an array";
}

void advise(const Kernel &kernel, Fault &fault) {
  fault.help({}, remedy(kernel, fault));
  repairs::offer(fault, repairs::growArray(kernel, fault));
  drawLayout(kernel, fault);
}

} // namespace

Check define() { return {.observe = observe, .explains = followsFromOverrun, .advise = advise}; }

} // namespace smemlint::checks::out_of_bounds
