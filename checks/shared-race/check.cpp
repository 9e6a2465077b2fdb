#include "checks/check.h"
#include "checks/pictures/pictures.h"
#include "checks/races.h"
#include "checks/spelling.h"

namespace smemlint::checks::shared_race {
namespace {

Fault exitedBlockFault(const Kernel &kernel, const verdict::Observation &observation,
                       const execute::ExitedBlockAccess &event) {
  return faultAt(kernel, observation, event.access,
                 spellAccess(kernel, event.access) + " in block " +
                     std::to_string(event.ownerRank) + " of the cluster, which may " +
                     (event.notStarted ? "not have started" : "have exited"));
}

Fault overwriteFault(const Kernel &kernel, const verdict::Observation &observation,
                     const execute::MBarrierOverwritten &event) {
  const bool invalidates = kernel.program.instructions[event.overwrite.instruction].op ==
                           program::Op::MBarrierInvalidate;
  Fault fault = faultAt(kernel, observation, event.overwrite,
                        spell(kernel, event.overwrite.thread) +
                            (invalidates ? " invalidates" : " overwrites") + " the mbarrier in " +
                            spellCell(kernel, event.overwrite) + ", which is still in use");
  fault.noteAccess(kernel, event.use, spell(kernel, event.use.thread) + " uses it here afterwards");
  return fault;
}

std::optional<Fault> observe(const Kernel &kernel, const verdict::Observation &observation) {
  if (const auto *exited = std::get_if<execute::ExitedBlockAccess>(&observation.event)) {
    return exitedBlockFault(kernel, observation, *exited);
  }
  if (const auto *overwritten = std::get_if<execute::MBarrierOverwritten>(&observation.event)) {
    return overwriteFault(kernel, observation, *overwritten);
  }
  const auto *race = std::get_if<execute::Race>(&observation.event);
  if (race == nullptr || race->sameWarp || losesUpdate(*race) || isAsynchronous(*race)) {
    return std::nullopt;
  }
  Fault fault =
      raceFault(kernel, observation, *race, race->acrossBlocks ? "cluster barrier" : "barrier");
  fault.weight = 1;
  return fault;
}

/// A race within a warp goes away with the barrier that this race needs. On one array that
/// barrier is taken to follow the earlier access, so that a later lockstep phase stays a fault.
bool explains(const Kernel &kernel, const Fault &cause, const Fault &effect) {
  const auto *race = cause.event<execute::Race>();
  const auto *other = effect.event<execute::Race>();
  if (race == nullptr || other == nullptr) {
    return readsAheadOfRace(kernel, cause, effect);
  }
  if (betweenSameLines(kernel, *race, *other)) {
    return true;
  }
  return oneBarrierFixes(kernel, cause, effect) &&
         (cause.object != effect.object || (race->loop != kNone && race->loop == other->loop) ||
          separates(kernel, race->earlier.instruction + 1, *other));
}

void advise(const Kernel &kernel, Fault &fault) {
  if (const auto *race = fault.event<execute::Race>()) {
    adviseOnRace(kernel, fault,
                 race->acrossBlocks ? "cluster.sync()" : vocabularyOf(kernel).blockBarrier);
    return;
  }
  if (fault.event<execute::MBarrierOverwritten>() != nullptr) {
    fault.help({}, "give the mbarrier eight bytes of its own until its last use");
  } else if (fault.event<execute::ExitedBlockAccess>()->notStarted) {
    fault.help({}, "call cluster.sync() before the first remote access");
  } else {
    fault.help({}, "call cluster.sync() after the last remote access, before any block exits");
  }
  drawTimeline(kernel, fault);
}

} // namespace

Check define() {
  return {.observe = observe,
          .explains = explains,
          .sameFault = oneBarrierFixes,
          .unrelated = inDifferentPhases,
          .advise = advise};
}

} // namespace smemlint::checks::shared_race
