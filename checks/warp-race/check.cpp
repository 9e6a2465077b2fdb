#include "checks/check.h"
#include "checks/races.h"
#include "checks/spelling.h"

namespace smemlint::checks::warp_race {
namespace {

std::optional<Fault> observe(const Kernel &kernel, const verdict::Observation &observation) {
  const auto *race = std::get_if<execute::Race>(&observation.event);
  if (race == nullptr || !race->sameWarp || losesUpdate(*race) || isAsynchronous(*race)) {
    return std::nullopt;
  }
  Fault fault =
      raceFault(kernel, observation, *race, vocabularyOf(kernel).warpBarrier + " or barrier");
  fault.finding.message += "; the lanes of a warp need not run in lockstep";
  fault.soften();
  return fault;
}

void advise(const Kernel &kernel, Fault &fault) {
  adviseOnRace(kernel, fault, vocabularyOf(kernel).warpBarrier);
  // With other values, the same accesses may race between warps.
  for (Fix &fix : fault.finding.fixes) {
    fix.needsProof = !fault.observation->needs.empty();
  }
}

} // namespace

Check define() {
  return {.observe = observe,
          .explains = readsAheadOfRace,
          .sameFault = oneBarrierFixes,
          .unrelated = inDifferentPhases,
          .advise = advise};
}

} // namespace smemlint::checks::warp_race
