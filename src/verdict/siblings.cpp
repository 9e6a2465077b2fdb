#include "smemlint/verdict/siblings.h"

#include "smemlint/execute/value.h"

#include <algorithm>

namespace smemlint::verdict {

using namespace execute;
using namespace program;

namespace {

/// The shared accesses and the barriers, with the calls that lead to them.
std::set<uint64_t> placesOfWork(const Graph &graph) {
  std::set<uint32_t> sites;
  for (const Instruction &instruction : graph.program.instructions) {
    if (graph.touchesShared(instruction) || synchronises(instruction)) {
      sites.insert(instruction.site);
    }
  }
  std::set<uint64_t> places;
  for (const uint32_t site : sites) {
    for (const Site::Frame &frame : graph.program.sites[site].frames) {
      places.insert(mix(frame.location.line, frame.location.column));
    }
  }
  return places;
}

const Object *arrayOf(const Program &program, const Sighting &sighting) {
  return std::visit(
      [&](const auto &event) -> const Object * {
        if constexpr (requires { event.later.object; }) {
          return &program.objects[event.later.object];
        } else if constexpr (requires { event.access.object; }) {
          return &program.objects[event.access.object];
        } else {
          return nullptr;
        }
      },
      sighting.event);
}

/// Equal for sightings in any instance that would make the same finding.
Siblings::Key keyOf(const Program &program, const Sighting &sighting) {
  const auto *race = std::get_if<Race>(&sighting.event);
  const Object *array = arrayOf(program, sighting);
  return {.kind = sighting.event.index(),
          .places = {program.locationOf(sighting.instruction),
                     program.locationOf(sighting.otherInstruction)},
          .array = array != nullptr ? array->name : "",
          .withinWarp = race != nullptr && race->sameWarp,
          .assumed = sighting.has(kUnderAssumption | kAtAssumedAddress | kAtDataIndex)};
}

/// The finding for such an overrun stands at the launch, and each instance may have its own.
bool blamesLaunch(const Program &program, const Sighting &sighting) {
  const auto *overrun = std::get_if<OutOfBounds>(&sighting.event);
  return overrun != nullptr && program.objects[overrun->access.object].dynamic;
}

} // namespace

bool Siblings::admitScreening(const Graph &graph, uint64_t entitledSteps) {
  entitled_ += entitledSteps;
  return anyIsUnproved_ && spent_ > entitled_ &&
         std::ranges::includes(places_, placesOfWork(graph));
}

void Siblings::addStudy(const Graph &graph, uint64_t steps, const KernelReport &report) {
  spent_ += steps;
  anyIsUnproved_ |= !report.proved;
  anyIsPartial_ |= report.status != KernelStatus::Checked;
  places_.merge(placesOfWork(graph));
}

void Siblings::note(const Program &program, const Sighting &sighting, Fate fate) {
  Fate &known = fates_[keyOf(program, sighting)];
  known = std::max(
      known, fate == Fate::Reported && blamesLaunch(program, sighting) ? Fate::Condition : fate);
}

Siblings::Fate Siblings::fateOf(const Program &program, const Sighting &sighting) const {
  const auto found = fates_.find(keyOf(program, sighting));
  return found == fates_.end() ? Fate::Unseen : found->second;
}

} // namespace smemlint::verdict
