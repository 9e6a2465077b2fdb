#include "checks/pictures/pictures.h"
#include "checks/races.h"
#include "checks/repairs/repairs.h"
#include "checks/repairs/statements.h"

#include <algorithm>

namespace smemlint::checks {
namespace {

/// Each candidate costs an analysis to verify.
constexpr size_t kMaxCandidates = 5;

struct BarrierPlace {
  SourceLocation location;
  std::string description;
  std::optional<Edit> edit;
};

/// The user's frames of a site, from the kernel inwards.
std::vector<SourceLocation> pathTo(const Kernel &kernel, uint32_t site) {
  std::vector<SourceLocation> path;
  for (const program::Site::Frame &frame : kernel.program.sites[site].frames) {
    if (!frame.library) {
      path.insert(path.begin(), frame.location);
    }
  }
  return path;
}

std::string describePlace(const StatementPlace &statement) {
  const auto *guard = innermost(statement.file->guards, statement.offset());
  const bool isGuarded = guard != nullptr && guard->body == statement.block->range;
  return isGuarded
             ? "before this statement; if the condition around it differs between the threads "
               "that it waits for, close the branch first"
             : "before this statement";
}

class PlaceFinder {
public:
  PlaceFinder(const Kernel &kernel, const std::string &barrier)
      : kernel_(kernel), statement_(barrier + ";") {}

  void addEndOfLoop(const program::Loop &loop) {
    BarrierPlace place{kernel_.placeOfSite(loop.site), "at the end of the loop body"};
    if (const std::optional<StatementPlace> end = endOfBlock(codeAt(kernel_, loop.end))) {
      place.location = loop.end;
      place.edit = end->insert({statement_});
    }
    places.push_back(std::move(place));
  }

  /// The statements around `access` that begin after `after`. The outermost comes first, as more
  /// threads reach it.
  void addStatements(const SourceLocation &access, const SourceLocation &after) {
    const std::vector<StatementPlace> around = statementsAround(codeAt(kernel_, access));
    for (const StatementPlace &statement : llvm::reverse(around)) {
      if (after < statement.location()) {
        places.push_back(
            {statement.location(), describePlace(statement), statement.insert({statement_})});
      }
    }
  }

  std::vector<BarrierPlace> places;

private:
  const Kernel &kernel_;
  std::string statement_;
};

std::vector<BarrierPlace> findPlaces(const Kernel &kernel, uint32_t earlierSite, uint32_t laterSite,
                                     uint32_t loop, const std::string &barrier) {
  PlaceFinder finder(kernel, barrier);
  std::vector<SourceLocation> earlier = pathTo(kernel, earlierSite);
  std::vector<SourceLocation> later = pathTo(kernel, laterSite);
  if (loop != kNone) {
    finder.addEndOfLoop(kernel.program.loops[loop]);
    earlier = pathTo(kernel, kernel.program.loops[loop].site);
  } else if (later < earlier) {
    std::swap(earlier, later);
  }
  // The barrier belongs in the function where the two paths part, or further in.
  const auto [from, to] = std::ranges::mismatch(earlier, later);
  if (from != earlier.end() && to != later.end()) {
    finder.addStatements(*to, *from);
    std::for_each(to + 1, later.end(), [&](const auto &call) { finder.addStatements(call, {}); });
  }
  return std::move(finder.places);
}

/// Whether one thread could make both accesses in one pass: they are not on two sides of a branch.
bool lieOnOnePath(const program::Program &program, uint32_t first, uint32_t second) {
  const auto blockOf = [&](uint32_t instruction) -> uint32_t {
    return std::ranges::upper_bound(program.blocks, instruction, {}, &program::Block::end) -
           program.blocks.begin();
  };
  const uint32_t to = blockOf(std::max(first, second));
  std::vector<uint32_t> pending{blockOf(std::min(first, second))};
  std::vector<bool> seen(program.blocks.size());
  // Blocks are in order, so not passing the target also keeps out of a second trip around both.
  while (!pending.empty()) {
    const uint32_t index = pending.back();
    pending.pop_back();
    if (index == to) {
      return true;
    }
    if (index < to && !seen[index]) {
      seen[index] = true;
      pending.insert(pending.end(),
                     {program.blocks[index].target, program.blocks[index].otherwise});
    }
  }
  return false;
}

bool offer(Fault &fault, const std::vector<BarrierPlace> &places, const std::string &barrier) {
  for (const BarrierPlace &place : places) {
    if (place.edit && fault.finding.fixes.size() < kMaxCandidates) {
      fault.finding.fixes.push_back({"add " + barrier, {*place.edit}});
    }
  }
  if (!places.empty()) {
    fault.help(places.front().location, "add " + barrier + " " + places.front().description);
  }
  return !places.empty();
}

/// Whether the barrier that is advised for `race` also lies between the accesses of `other`.
bool alsoOrders(const Kernel &kernel, const execute::Race &race, const execute::Race &other) {
  if (race.loop != kNone) {
    return separates(kernel, kernel.spanOfLoop(race.loop).end, other);
  }
  const uint32_t first = std::min(race.earlier.instruction, race.later.instruction);
  uint32_t place = std::max(race.earlier.instruction, race.later.instruction);
  // It goes before the loops that only the second access is in.
  for (uint32_t loop = 0; loop < kernel.program.loops.size(); ++loop) {
    const Span span = kernel.spanOfLoop(loop);
    if (!span.contains(first) && span.contains(place)) {
      place = span.begin;
    }
  }
  return separates(kernel, place, other) &&
         (other.loop == kNone || kernel.spanOfLoop(other.loop).contains(first));
}

/// Says so if the finding holds a race that the advised barrier leaves, one in a loop for choice.
void adviseOnRemainingRaces(const Kernel &kernel, Fault &fault, const std::string &barrier) {
  const execute::Race &race = *fault.event<execute::Race>();
  const execute::Race *left = nullptr;
  for (const verdict::Observation &observation : kernel.observations) {
    const auto *other = std::get_if<execute::Race>(&observation.event);
    if (other != nullptr && other->later.object == race.later.object &&
        other->sameWarp == race.sameWarp && !losesUpdate(*other) && !isAsynchronous(*other) &&
        (other->loop != kNone || other->earlier.instruction != other->later.instruction) &&
        namesAccess(kernel, fault.finding, other->earlier) &&
        namesAccess(kernel, fault.finding, other->later) && !alsoOrders(kernel, race, *other) &&
        (left == nullptr || (left->loop == kNone && other->loop != kNone))) {
      left = other;
    }
  }
  if (left == nullptr) {
    return;
  }
  const std::string cells = "'" + kernel.object(race.later.object).name + "'";
  fault.help(kernel.placeOf(left->later.instruction),
             "one " + barrier + " is not enough: " +
                 (left->loop == kNone ? "here and at the other places noted"
                                      : "in every trip of the loop") +
                 ", put one between each store to " + cells +
                 " and the other threads' accesses before and after it");
}

} // namespace

void adviseBarrier(const Kernel &kernel, Fault &fault, uint32_t earlierSite, uint32_t laterSite,
                   uint32_t loop, const std::string &barrier) {
  const std::vector<BarrierPlace> places =
      findPlaces(kernel, earlierSite, laterSite, loop, barrier);
  drawTimeline(kernel, fault,
               {barrier, places.empty() ? SourceLocation{} : places.front().location});
  if (!offer(fault, places, barrier)) {
    fault.help({}, "add " + barrier + " between the two, at a place that all threads reach");
  }
}

void adviseOnRace(const Kernel &kernel, Fault &fault, const std::string &barrier) {
  const execute::Race &race = *fault.event<execute::Race>();
  const uint32_t earlier = kernel.program.instructions[race.earlier.instruction].site;
  const uint32_t later = kernel.program.instructions[race.later.instruction].site;
  const std::optional<Fix> atomic = repairs::racesWithinExtremum(kernel, race)
                                        ? repairs::makeAtomic(kernel, fault)
                                        : std::nullopt;
  if (atomic) {
    fault.help({}, atomic->title);
    repairs::offer(fault, atomic);
    drawTimeline(kernel, fault);
  } else if (race.earlier.instruction == race.later.instruction && race.loop == kNone) {
    fault.help({}, "give each thread a cell or a variable of its own, let one thread store it, or "
                   "combine the values with an atomic");
    repairs::offer(fault, repairs::makePrivate(kernel, fault));
    drawTimeline(kernel, fault);
  } else if (race.loop == kNone && race.earlier.kind == execute::Access::Kind::Read &&
             kernel.onSameLine(race.earlier.instruction, race.later.instruction) &&
             findPlaces(kernel, earlier, later, kNone, barrier).empty()) {
    fault.help({}, "read into a local variable, call " + barrier + ", and then store");
    adviseOnRemainingRaces(kernel, fault, barrier);
    drawTimeline(kernel, fault, {barrier, fault.finding.location});
  } else if (race.loop == kNone &&
             !lieOnOnePath(kernel.program, race.earlier.instruction, race.later.instruction)) {
    fault.help({}, "the accesses are on two sides of a branch: order them with a barrier that the "
                   "threads of both sides pass");
    drawTimeline(kernel, fault, {barrier});
  } else {
    adviseBarrier(kernel, fault, earlier, later, race.loop, barrier);
    adviseOnRemainingRaces(kernel, fault, barrier);
  }
  repairs::offer(fault, repairs::splitStores(kernel, fault, barrier));
}

} // namespace smemlint::checks
