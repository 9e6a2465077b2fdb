#include "search/consensus.h"

#include <algorithm>

namespace smemlint::search {

using Purpose = RunSetup::Purpose;

namespace {

using Runs = std::vector<const Outcome *>;

template <typename... Kinds> bool isA(const Sighting &sighting) {
  return (std::holds_alternative<Kinds>(sighting.event) || ...);
}

/// Faults that a wrong guess of a size would cause, whatever the code.
bool dependsOnSizes(const Sighting &sighting) {
  return isA<OutOfBounds, UninitializedRead, Misaligned, StuckLoop, ExternAlias>(sighting);
}

/// With neither the shape nor the arguments known, nothing says that the two fit together.
bool needsFittingArguments(const Sighting &sighting) {
  return sighting.assumedAddress || (sighting.assumedControl && isA<UninitializedRead>(sighting));
}

bool shows(const Outcome &run, const Sighting &sighting) {
  return std::ranges::count(run.sightings, sighting.key, &Sighting::key) != 0;
}

/// A race between warps and one within a warp count alike here.
bool showsAtSamePlace(const Outcome &run, const Sighting &sighting) {
  return std::ranges::any_of(run.sightings, [&](const Sighting &other) {
    return other.event.index() == sighting.event.index() &&
           std::minmax(other.instruction, other.otherInstruction) ==
               std::minmax(sighting.instruction, sighting.otherInstruction);
  });
}

bool reaches(const Outcome &run, const Sighting &sighting) {
  return std::ranges::all_of(
      std::array{sighting.instruction, sighting.otherInstruction},
      [&](uint32_t id) { return id == kNone || (run.instructions[id] & kExecuted) != 0; });
}

/// Drops the shapes that some run shows not to fit, if there are others.
void keepFittingShapes(Runs &runs, bool (*misfits)(const Outcome &)) {
  std::set<Dim3> shapes;
  std::set<Dim3> unfit;
  for (const Outcome *run : runs) {
    shapes.insert(run->setup.scenario.block);
    if (misfits(*run)) {
      unfit.insert(run->setup.scenario.block);
    }
  }
  if (unfit.size() < shapes.size()) {
    std::erase_if(runs,
                  [&](const Outcome *run) { return unfit.contains(run->setup.scenario.block); });
  }
}

/// Leaves out runs that break an assertion, and guessed shapes too large or small for the arrays.
Runs plausibleRuns(const std::vector<Outcome> &all) {
  Runs runs;
  for (const Outcome &run : all) {
    if (!run.trapped) {
      runs.push_back(&run);
    }
  }
  keepFittingShapes(runs, [](const Outcome &run) {
    return std::ranges::any_of(run.sightings, [](const Sighting &sighting) {
      return isA<OutOfBounds>(sighting) && !sighting.assumedAddress && !sighting.needsData;
    });
  });
  keepFittingShapes(runs, [](const Outcome &run) {
    return run.setup.scenario.blockInferred && leavesCellsUnwritten(run);
  });
  return runs;
}

bool allRunsAgree(const Runs &runs, const Sighting &sighting) {
  bool smallRunAgrees = false;
  for (const Outcome *run : runs) {
    if (reaches(*run, sighting) && !shows(*run, sighting)) {
      return false;
    }
    smallRunAgrees |= run->setup.purpose == Purpose::Small && shows(*run, sighting);
  }
  return smallRunAgrees || !needsSmallRun(sighting);
}

/// One warp hides races between warps, so such a shape has no say.
bool allShapesAgree(const Runs &runs, const Sighting &sighting) {
  std::map<Dim3, bool> shownBy;
  for (const Outcome *run : runs) {
    const Dim3 &shape = run->setup.scenario.block;
    if (reaches(*run, sighting) && shape.volume() > kWarpSize &&
        run->setup.purpose != Purpose::Small) {
      shownBy[shape] |= showsAtSamePlace(*run, sighting);
    }
  }
  return std::ranges::all_of(shownBy, [](const auto &entry) { return entry.second; });
}

/// Code that divides a size by its vector width, say, takes the size for a multiple of that. If it
/// is not, the parts of a carved buffer overlap.
bool needsARemainder(const Runs &runs, const Outcome &run, const Sighting &sighting) {
  const auto isSoundWithout = [&](const Outcome *other) {
    return !other->droppedRemainder && other->setup.purpose == Purpose::Generic &&
           other->setup.scenario.block == run.setup.scenario.block && reaches(*other, sighting) &&
           !showsAtSamePlace(*other, sighting);
  };
  return sighting.assumedAddress && run.droppedRemainder &&
         std::ranges::any_of(runs, isSoundWithout);
}

/// An argument such as a radius is only plausible when it is small: larger ones leave the arrays.
/// Stores that collide would show that it is too small instead.
bool onlySmallInputsFit(const Runs &runs, const Outcome &small) {
  const auto storesCollide = [](const Sighting &sighting) {
    const auto *race = std::get_if<Race>(&sighting.event);
    return race != nullptr && race->earlier.kind != Access::Kind::Read &&
           race->later.kind != Access::Kind::Read;
  };
  return !leavesArrays(small) && std::ranges::none_of(small.sightings, storesCollide) &&
         std::ranges::all_of(runs, [](const Outcome *run) {
           return run->setup.purpose != Purpose::Generic || leavesArrays(*run);
         });
}

bool stands(const Runs &runs, const Outcome &run, const Sighting &sighting) {
  const symbolic::Scenario &scenario = run.setup.scenario;
  const Purpose purpose = run.setup.purpose;
  const bool assumed = sighting.assumedControl || sighting.assumedAddress;
  if (purpose == Purpose::Small && isA<Race>(sighting)) {
    return sighting.assumedAddress && onlySmallInputsFit(runs, run);
  }
  if (scenario.blockInferred && needsFittingArguments(sighting)) {
    return false;
  }
  if (dependsOnSizes(sighting)) {
    if (sighting.needsData && !scenario.blockAssumed) {
      return true;
    }
    return (!assumed && !scenario.blockAssumed) || allRunsAgree(runs, sighting);
  }
  // Values found by search are arbitrary: they may make arrays overlap or tails ragged.
  const bool needsGenericValues = sighting.assumedAddress || (isA<Divergence>(sighting) && assumed);
  if (purpose == Purpose::Small || (purpose == Purpose::Solved && needsGenericValues) ||
      needsARemainder(runs, run, sighting)) {
    return false;
  }
  return !scenario.blockInferred || allShapesAgree(runs, sighting);
}

} // namespace

bool leavesCellsUnwritten(const Outcome &run) {
  return run.readUnwritten && run.setup.policy == Policy::Toward &&
         run.setup.purpose != Purpose::Small && run.setup.purpose != Purpose::Solved;
}

bool leavesArrays(const Outcome &run) {
  return std::ranges::any_of(run.instructions,
                             [](uint8_t state) { return (state & kDropped) != 0; });
}

bool needsSmallRun(const Sighting &sighting) {
  return dependsOnSizes(sighting) && !sighting.needsData &&
         (sighting.assumedControl || sighting.assumedAddress);
}

bool speaksAgainstShape(const Sighting &sighting) {
  const auto *race = std::get_if<Race>(&sighting.event);
  return !isA<WarpAccess>(sighting) && !needsFittingArguments(sighting) &&
         (race == nullptr || !race->sameWarp);
}

bool showsMisfit(const Sighting &sighting) {
  return speaksAgainstShape(sighting) && !isA<Race>(sighting);
}

std::vector<Observation> agreeOn(const std::vector<Outcome> &all) {
  const Runs runs = plausibleRuns(all);
  std::vector<Observation> observations;
  std::map<uint64_t, size_t> indexOf;
  for (const Outcome *run : runs) {
    for (const Sighting &sighting : run->sightings) {
      const bool assumed = sighting.assumedControl || sighting.assumedAddress ||
                           sighting.needsData || run->setup.scenario.blockAssumed;
      const auto known = indexOf.find(sighting.key);
      const bool adds = known == indexOf.end() || (observations[known->second].assumed && !assumed);
      if (adds && stands(runs, *run, sighting)) {
        const size_t index = indexOf.try_emplace(sighting.key, observations.size()).first->second;
        observations.resize(std::max(observations.size(), index + 1));
        observations[index] = {sighting.event, run->setup.scenario, run->arguments, assumed};
      }
    }
  }
  return observations;
}

} // namespace smemlint::search
