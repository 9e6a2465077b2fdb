#include "checks/check.h"
#include "checks/overruns.h"
#include "checks/pictures/pictures.h"
#include "checks/repairs/repairs.h"
#include "sizeof_parameter.h"

namespace smemlint::checks::array_argument {
namespace {

/// "'fill'": the function that a call site enters on the way to an access.
std::string calleeOf(const program::Site &call, const program::Site &access) {
  if (access.frames.size() <= call.frames.size()) {
    return "this call";
  }
  return "'" + access.frames[access.frames.size() - call.frames.size() - 1].function + "'";
}

std::optional<Fault> observe(const Kernel &kernel, const verdict::Observation &observation) {
  const execute::OutOfBounds *overrun = overrunBlamedOn(Blame::Call, kernel, observation);
  if (overrun == nullptr) {
    return std::nullopt;
  }
  const execute::Access &access = overrun->access;
  const uint32_t call = kernel.program.instructions[access.instruction].argumentCall;
  Fault fault =
      faultAbout(observation, access, kernel.placeOfSite(call),
                 calleeOf(kernel.program.sites[call], kernel.program.siteOf(access.instruction)) +
                     " overruns the array that it is handed: " + describeOverrun(kernel, *overrun));
  if (access.dataIndexed) {
    fault.soften();
  }
  fault.noteAccess(kernel, access, "the access is here");
  std::erase_if(fault.finding.related, [&](const RelatedPlace &place) {
    return place.role == Role::Caller && place.location == fault.finding.location;
  });
  fault.noteDeclaration(kernel);
  return fault;
}

void advise(const Kernel &kernel, Fault &fault) {
  drawLayout(kernel, fault);
  repairs::offer(fault, repairs::growArray(kernel, fault));
  fault.help({}, "pass the array's real length and stay below it, or make the array larger");
}

} // namespace

Check define() {
  return {.observe = observe,
          .explains = followsFromOverrun,
          .advise = advise,
          .inspect = findSizeofParameter};
}

} // namespace smemlint::checks::array_argument
