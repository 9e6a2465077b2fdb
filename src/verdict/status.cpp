#include "verdict/status.h"
#include "smemlint/search/amends.h"

#include <algorithm>

namespace smemlint::verdict {

using namespace search;

namespace {

std::string listPlaces(const Program &program, const std::set<uint32_t> &instructions) {
  constexpr size_t kPlacesShown = 3;
  std::vector<std::string> places;
  for (const uint32_t id : instructions) {
    std::string place = placeOf(program.siteOf(id));
    if (std::ranges::count(places, place) == 0) {
      places.push_back(std::move(place));
    }
  }
  std::string text;
  for (size_t index = 0; index < std::min(places.size(), kPlacesShown); ++index) {
    text += (index == 0 ? "" : ", ") + places[index];
  }
  return places.size() > kPlacesShown
             ? text + " and " + std::to_string(places.size() - kPlacesShown) + " more"
             : text;
}

} // namespace

std::optional<bool> usesShared(const Graph &graph) {
  bool unknown = !graph.program.limits.empty();
  for (const Instruction &instruction : graph.program.instructions) {
    const Op op = instruction.op;
    const bool handsOn = std::ranges::any_of(instruction.operands, [&](const Operand &operand) {
      return graph.rootsOf(operand).shared != 0;
    });
    if (handsOn || op == Op::Barrier || op == Op::ClusterArrive) {
      return true;
    }
    unknown |= instruction.has(kMaySync);
  }
  return unknown ? std::nullopt : std::optional(false);
}

void Status::addRepeat(const Sighting &sighting, bool isReported) {
  const SourceLocation place = program_.locationOf(sighting.instruction);
  const std::string fault = "a fault at line " + std::to_string(place.line);
  if (!isReported) {
    addGap({"unweighed", place,
            "some inputs show " + fault + ", as in another instance; --effort=deep studies each"});
    return;
  }
  addRemark({"screened", place, "it shows " + fault + ", which is reported for another instance"});
  if (sighting.is<OutOfBounds>()) {
    addOverrun(sighting.instruction);
  }
}

void Status::addRuns(const Explorer &explorer, const Progress &progress) {
  const std::deque<Outcome> &runs = explorer.outcomes();
  const SourceLocation &launch = explorer.scenarios().front().launch->location;
  const SourceLocation &place = launch.line != 0 ? launch : program_.location;
  if (runs.empty()) {
    addGap({"launch", place, "a launch has no block shape that a GPU accepts"});
  } else if (std::ranges::all_of(runs, &Outcome::trapped)) {
    addGap({"assertion", place, "every input that was tried fails an assertion"});
  }
  for (const Outcome &run : runs) {
    for (const Shortcut &shortcut : run.trapped() ? std::set<Shortcut>() : run.result.shortcuts) {
      (isMadeUpFor(program_, shortcut, runs) ? remarks_ : gaps_)
          .insert(describe(program_, shortcut));
    }
  }
  if (explorer.skippedMoves()) {
    (progress.isComplete() ? remarks_ : gaps_)
        .insert(
            {"shared-search", program_.location,
             "a search that had not paid in other instances was left out; --effort=deep makes it"});
  }
  const symbolic::Scenario &first = explorer.scenarios().front();
  for (const uint32_t side : first.guessedSides) {
    addRemark({"inferred-shape", place,
               "the block rests on '" + first.launch->unknowns[side].name +
                   "', which could not be followed, and was taken to be " +
                   std::to_string(first.values[side])});
  }
  if (explorer.droppedFaultyShape()) {
    addRemark({"inferred-shape", program_.location,
               "another block shape shows a fault; state the shape with --block to check it"});
  }
}

void Status::addUnreached(const Runner &runner) {
  std::set<uint32_t> named;
  for (const auto &[branch, side] : runner.progress.obstacles()) {
    std::set<uint32_t> unreached = runner.progress.unreachedBehind(branch, side);
    std::erase_if(unreached, [&](uint32_t id) { return !named.insert(id).second; });
    if (!unreached.empty()) {
      const Site &test = program_.sites[program_.blocks[branch].exitSite];
      addGap({"unreached", test.userLocation(),
              "found no input that reaches " + listPlaces(program_, unreached) +
                  ", behind the condition at " + placeOf(test)});
    }
  }
  std::set<uint32_t> accesses = runner.progress.unresolved();
  std::erase_if(accesses, [&](uint32_t id) { return overruns_.contains(id); });
  if (!accesses.empty()) {
    addGap({"unresolved", program_.siteOf(*accesses.begin()).userLocation(),
            "found no input that keeps the index in bounds at " + listPlaces(program_, accesses)});
  }
}

void Status::fill(KernelReport &report) const {
  constexpr size_t kReasonsShown = 4;
  std::vector<std::string> reasons;
  for (const Limit &gap : gaps_) {
    if (std::ranges::count(reasons, gap.message) == 0) {
      reasons.push_back(gap.message);
    }
  }
  for (size_t index = 0; index < std::min(reasons.size(), kReasonsShown); ++index) {
    report.reason += (index == 0 ? "" : "; ") + reasons[index];
  }
  if (reasons.size() > kReasonsShown) {
    report.reason += "; and " + std::to_string(reasons.size() - kReasonsShown) + " more limits";
  }
  report.status = gaps_.empty() ? KernelStatus::Checked : KernelStatus::Partial;
  report.limits.assign(gaps_.begin(), gaps_.end());
  std::ranges::set_difference(remarks_, gaps_, std::back_inserter(report.limits));
}

} // namespace smemlint::verdict
