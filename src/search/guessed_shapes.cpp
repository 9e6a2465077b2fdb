#include "smemlint/search/explore.h"

#include "search/reach.h"
#include "search/scenario/block_shapes.h"

#include <algorithm>

namespace smemlint::search {
namespace {

/// With neither the shape nor the arguments known, nothing says that the two fit together.
bool needsFittingArguments(const Sighting &sighting) {
  return sighting.has(kAtAssumedAddress) ||
         (sighting.has(kUnderAssumption) && sighting.is<UninitializedRead>());
}

/// Whether a sighting suggests that the shape is wrong. Reliance on lockstep does not.
bool speaksAgainstShape(const Sighting &sighting) {
  const auto *race = std::get_if<Race>(&sighting.event);
  const auto *misaligned = std::get_if<Misaligned>(&sighting.event);
  return !sighting.is<WarpAccess>() && (misaligned == nullptr || !misaligned->baseOnly) &&
         !needsFittingArguments(sighting) && (race == nullptr || !race->sameWarp);
}

/// A shape that is too small shows this too, but so may any under a ragged argument.
bool raisesDoubt(const Sighting &sighting) {
  return speaksAgainstShape(sighting) ||
         (sighting.is<UninitializedRead>() && !sighting.has(kAtAssumedAddress));
}

/// Whether two rows of the block store to one cell at one statement. A kernel may read
/// `threadIdx.y` for its place in the grid, and yet be made for blocks of one row.
bool rowsCollide(const Sighting &sighting) {
  const auto *race = std::get_if<Race>(&sighting.event);
  return race != nullptr && race->earlier.instruction == race->later.instruction &&
         race->loop == kNone && !sighting.has(kAtAssumedAddress | kAtDataIndex) &&
         race->earlier.thread.index.x == race->later.thread.index.x;
}

/// Whether it suggests that the shape does not even fit the arrays and the barriers.
bool showsMisfit(const Sighting &sighting) {
  return speaksAgainstShape(sighting) && !sighting.is<Race>();
}

bool needsLargeInputs(const Sighting &sighting) {
  return !sighting.is<Race, Divergence>() && sighting.has(kUnderAssumption | kAtAssumedAddress);
}

/// Whether a run that did all it could to write its arrays still read a cell that nobody wrote.
bool leavesCellsUnwritten(const Outcome &run) {
  return run.readUnwritten && run.plan.policy == Policy::Toward;
}

/// Whether a run is free of another's race only because it skips one of the accesses. The code is
/// then made for a larger block too.
bool missesRaceOf(const Outcome &faulty, const Outcome &run) {
  const auto skips = [&](uint32_t id) {
    return (run.result.coverage.instructions[id] & kExecuted) == 0;
  };
  return std::ranges::any_of(faulty.result.sightings, [&](const Sighting &sighting) {
    return sighting.is<Race>() && speaksAgainstShape(sighting) &&
           (skips(sighting.instruction) || skips(sighting.otherInstruction));
  });
}

} // namespace

bool Explorer::tryShape(Dim3 shape, std::span<const Outcome *const> faulty, bool &sound) {
  const bool readsUnwritten = std::ranges::all_of(outcomes_, &Outcome::readUnwritten);
  std::vector<Outcome> runs;
  for (const Outcome *earlier : faulty) {
    Plan plan = earlier->plan;
    // The last block stays at the end of the work, or a small one would only hide the tail.
    if (plan.scenario.blockIndex != kOrigin) {
      plan.scale = plan.argumentScale() * shape.volume() / plan.scenario.block.volume();
    }
    plan.scenario.block = shape;
    plan.purpose = Plan::Purpose::Trial;
    Outcome run = runner_.run(plan);
    sound &= (readsUnwritten || !leavesCellsUnwritten(run)) && !missesRaceOf(*earlier, run);
    // An overrun that smaller arguments avoid is their fault, not the shape's.
    if (!run.result.sightings.empty() && !leavesCellsUnwritten(run) &&
        std::ranges::all_of(run.result.sightings, needsLargeInputs)) {
      plan = withSmallInputs(plan, run.result.path);
      plan.purpose = Plan::Purpose::Trial;
      run = runner_.run(plan);
    }
    sound &= std::ranges::none_of(run.result.sightings, raisesDoubt);
    if (run.result.end != RunResult::End::Finished ||
        std::ranges::any_of(run.result.sightings, showsMisfit)) {
      return false;
    }
    run.result.path = {};
    runs.push_back(std::move(run));
  }
  if (!readsUnwritten && std::ranges::any_of(runs, leavesCellsUnwritten)) {
    return false;
  }
  std::ranges::move(runs, std::back_inserter(otherShapes_));
  return true;
}

void Explorer::improveGuessedShape() {
  constexpr size_t kMostRepeats = 4;
  std::vector<const Outcome *> faulty;
  for (const Outcome &run : outcomes_) {
    const bool refused = run.trapped() && &run == &outcomes_.front();
    if (run.plan.scenario.blockInferred && faulty.size() < kMostRepeats &&
        (refused || (!run.trapped() && std::ranges::any_of(run.result.sightings, raisesDoubt)))) {
      faulty.push_back(&run);
    }
  }
  if (faulty.empty()) {
    return;
  }
  BlockShapes shapes(runner_.program());
  const bool needsOneRow = std::ranges::any_of(outcomes_.front().result.sightings, rowsCollide);
  std::vector<Dim3> candidates = needsOneRow ? shapes.singleRows() : std::vector<Dim3>();
  std::ranges::copy(shapes.plausible(), std::back_inserter(candidates));
  std::ranges::copy(shapes.usual(), std::back_inserter(candidates));
  const auto misfits = [](const Outcome &run) {
    return run.trapped() || std::ranges::any_of(run.result.sightings, showsMisfit);
  };
  std::optional<Dim3> better;
  // A single thread has no races, which says nothing for it.
  std::set<Dim3> tried{faulty.front()->plan.scenario.block, Dim3{}};
  for (const Dim3 shape : candidates) {
    bool sound = true;
    if (!tried.insert(shape).second || !mayReach() || !tryShape(shape, faulty, sound)) {
      continue;
    }
    if (sound ||
        (!better && (misfits(outcomes_.front()) || (needsOneRow && shape.x == shape.volume())))) {
      better = shape;
    }
    if (sound) {
      break;
    }
  }
  if (!better) {
    return;
  }
  droppedFaultyShape_ = !outcomes_.front().trapped();
  guessedShape_ = better;
  outcomes_.clear();
  explored_.clear();
  attempts_.clear();
  next_ = reached_ = solved_ = 0;
  runFirstScenario();
  reachFurther();
  varyScenarios();
  varyData();
  trySmallInputs();
}

} // namespace smemlint::search
