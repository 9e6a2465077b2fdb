#include "verdict/intent.h"

#include "smemlint/symbolic/expressions.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace smemlint::verdict {

using namespace symbolic;
using Kind = Condition::Kind;

namespace {

/// A test that lets this through is there against overflow, and says nothing of sizes.
constexpr int64_t kBeyondAnySize = (int64_t{1} << 24) + (int64_t{1} << 12);

const Plan &planOf(const Cure &cure) { return cure.witness.outcome->plan; }
const Launch &launchOf(const Cure &cure) { return *planOf(cure).scenario.launch; }

bool feeds(const Cure &cure, std::span<const ExprId> roots) {
  return feeds(cure.condition.subject, launchOf(cure), roots);
}

std::vector<int64_t> resultsAt(const Cure &cure, int64_t value) {
  std::vector<int64_t> values = planOf(cure).scenario.values;
  values[cure.condition.subject.slot.first] = value;
  return evaluateAll(launchOf(cure), values);
}

bool hasOrigin(const Cure &cure, Unknown::Origin origin) {
  const Input &input = cure.condition.subject;
  return input.kind == Input::Kind::HostUnknown &&
         launchOf(cure).unknowns[input.slot.first].origin == origin;
}

/// Either outcome of a test on a flag or an optional pointer.
bool isFlag(const Cure &cure) { return cure.condition.subject.max == 1; }

/// The launch computes its size from the value, and the kernel, which sees the value, touches more.
bool outgrowsItsOwnSize(const Program &program, const Cure &cure) {
  const Launch &launch = launchOf(cure);
  std::vector<ExprId> seen = argumentValues(launch);
  seen.insert(seen.end(), launch.block.begin(), launch.block.end());
  const bool oddBlock = cure.condition.kind == Kind::PowerOfTwo && feeds(cure, launch.block);
  return !oddBlock && passesDynamicBytes(program, planOf(cure), *cure.witness.sighting) &&
         feeds(cure, {&launch.dynamicBytes, 1}) && feeds(cure, seen);
}

/// Threads race in any block but the smallest, or a test of their index, which would be idle in a
/// smaller block, parts them at a barrier.
bool needsFewThreads(const Cure &cure) {
  const Sighting &fault = *cure.witness.sighting;
  const bool oneWarp = cure.clean.front()->plan.scenario.block.volume() <= kWarpSize;
  return cure.condition.kind == Kind::AtMost && feeds(cure, launchOf(cure).block) &&
         (fault.is<Divergence>() || (fault.is<Race>() && oneWarp));
}

/// Only a grid of one block is free of the fault, and the value decides how many there are.
bool needsOneBlock(const Cure &cure) {
  const Launch &launch = launchOf(cure);
  if (cure.condition.kind != Kind::AtMost ||
      cure.condition.subject.kind != Input::Kind::HostUnknown) {
    return false;
  }
  const std::vector<int64_t> clean = resultsAt(cure, cure.condition.bound);
  const std::vector<int64_t> large = resultsAt(cure, kBeyondAnySize);
  return std::ranges::any_of(
      launch.grid, [&](ExprId blocks) { return clean[blocks] == 1 && large[blocks] > 1; });
}

/// The faulty run does something that the code provides for, and no clean run does: it takes a
/// branch's other side, has a ragged tail, or makes a second trip round the fault.
bool takesAProvidedPath(const Graph &graph, const Cure &cure) {
  const Program &program = graph.program;
  const Coverage &faulty = cure.witness.outcome->result.coverage;
  // Data that the cure does not vary is chosen anew in each run.
  const unsigned otherData = cure.condition.subject.kind == Input::Kind::DataScale ? 0 : kOnData;
  const auto anyClean = [&](const auto &test) {
    return std::ranges::any_of(cure.clean,
                               [&](const Outcome *run) { return test(run->result.coverage); });
  };
  for (uint32_t index = 0; index < program.blocks.size(); ++index) {
    const Block &block = program.blocks[index];
    if ((faulty.blocks[index] & (kOpen | otherData)) != kOpen ||
        !anyClean([&](const Coverage &clean) { return (clean.blocks[index] & kVisited) != 0; })) {
      continue;
    }
    const bool endsLoop = block.loop != kNone && graph.inLoop(block.target, block.loop) !=
                                                     graph.inLoop(block.otherwise, block.loop);
    for (const unsigned way : {kTookTarget, kTookOtherwise, kSplit, kSplitAtOnce}) {
      // No trip at all is meant only where a guard admits it.
      const bool counts = !endsLoop || way == kSplit;
      if (counts && (faulty.blocks[index] & way) != 0 &&
          !anyClean([&](const Coverage &clean) { return (clean.blocks[index] & way) != 0; })) {
        return true;
      }
    }
  }
  const Sighting &fault = *cure.witness.sighting;
  for (const uint32_t id : {fault.instruction, fault.otherInstruction}) {
    for (uint32_t loop = id == kNone ? kNone : program.blocks[graph.blockOf(id)].loop;
         loop != kNone; loop = program.loops[loop].parent) {
      if (faulty.trips[loop] >= 2 &&
          !anyClean([&](const Coverage &clean) { return clean.trips[loop] >= 2; })) {
        return true;
      }
    }
  }
  return false;
}

/// Two trips of a loop race at cells that no input moves, and the value only has to let the loop go
/// on until both have come, as when a buffer is flushed a second time.
bool needsOnlyMoreTrips(const Cure &cure) {
  return cure.condition.kind == Kind::AtMost && endsRacingLoopSooner(cure) &&
         !cure.witness.sighting->has(kAtAssumedAddress | kAtDataIndex);
}

/// An odd number of trips through a double buffer leaves the other half in use.
bool needsEvenTrips(Experiments &experiments, const Cure &cure) {
  const Sighting &fault = *cure.witness.sighting;
  const int64_t unit = cure.condition.bound;
  if (!fault.is<Race>() || fault.both(Trait::kWrite) || fault.has(kAtDataIndex) ||
      cure.condition.kind != Kind::MultipleOf || unit % 2 != 0) {
    return false;
  }
  const auto odd = experiments.test(planOf(cure), cure.condition.subject, unit / 2 * 3, fault);
  if (!odd.faulty()) {
    return false;
  }
  const std::vector<uint32_t> &trips = odd.outcome->result.coverage.trips;
  for (uint32_t loop = 0; loop < trips.size(); ++loop) {
    const auto differs = [&](const Outcome *run) {
      return (run->result.coverage.trips[loop] + trips[loop]) % 2 != 0;
    };
    if (experiments.shapes().loops[loop].synchronises && std::ranges::all_of(cure.clean, differs)) {
      return true;
    }
  }
  return false;
}

/// The launch chooses a smaller block for small values, and only its largest is free of the fault.
bool needsLargestBlock(const Cure &cure) {
  if (cure.condition.kind != Kind::AtLeast || !feeds(cure, launchOf(cure).block)) {
    return false;
  }
  const auto blockAt = [&](int64_t value) {
    const std::vector<int64_t> results = resultsAt(cure, value);
    const auto [x, y, z] = launchOf(cure).block;
    return std::tuple(results[x], results[y], results[z]);
  };
  const int64_t least = cure.condition.bound;
  return blockAt(least) == blockAt(kBeyondAnySize) && blockAt(least) != blockAt(least - 1);
}

/// 8-byte numbers follow an odd count of 4-byte ones, in bytes that the launch computes from that
/// count. A vector access asks for round sizes on purpose, and this does not.
bool misplacesWideNumbers(const Program &program, const Cure &cure) {
  const Access &access = std::get<Misaligned>(cure.witness.sighting->event).access;
  return cure.condition.kind == Kind::MultipleOf && cure.condition.bound == 2 &&
         access.bytes == sizeof(double) && program.instructions[access.instruction].width == 64 &&
         program.instructions[access.instruction].op != Op::Copy &&
         program.objects[access.object].dynamic && !feeds(cure, launchOf(cure).block) &&
         feedsDynamicBytes(cure.condition.subject, launchOf(cure));
}

/// A guard holds the value below one that could not be followed, such as a device's capacity from
/// a table. What other guards admit then says nothing.
bool hasOpaqueBound(const Cure &cure) {
  if (cure.condition.kind != Kind::AtMost ||
      cure.condition.subject.kind != Input::Kind::HostUnknown ||
      !cure.witness.sighting->is<OutOfBounds, ExcessCapacity>()) {
    return false;
  }
  const Launch &launch = launchOf(cure);
  const std::vector<int64_t> far = resultsAt(cure, kBeyondAnySize);
  return std::ranges::any_of(launch.guards, [&](ExprId guard) {
    const Expr &test = launch.expressions[guard];
    if (far[guard] != 0 || test.op < Op::ULt || test.op > Op::SLe) {
      return false;
    }
    const Expr &bound = launch.expressions[test.operands[1]];
    return bound.kind == Expr::Kind::Unknown &&
           launch.unknowns[bound.value].origin == Unknown::Origin::Opaque;
  });
}

uint64_t extentOf(const Experiments::Result &result) {
  const auto *overrun = std::get_if<OutOfBounds>(&result.sighting->event);
  return overrun != nullptr ? overrun->neededBytes
                            : result.outcome->plan.scenario.dynamicBytes.value_or(0);
}

/// Whether a huge value only lets every thread past a test such as `lane < n`, with no more blocks
/// or trips. The number of threads then caps the harm, which says nothing of how large `n` may be.
bool onlyAdmitsAllThreads(const Cure &cure, const Outcome &huge) {
  const Outcome &clean = *cure.clean.front();
  const Coverage &few = clean.result.coverage;
  const Coverage &all = huge.result.coverage;
  return huge.plan.scenario.grid == clean.plan.scenario.grid &&
         std::ranges::equal(all.trips, cure.witness.outcome->result.coverage.trips,
                            std::less_equal{}) &&
         few.splitsWhereNot(all);
}

/// A clamp, or a test in the kernel, keeps far larger values from doing any more harm.
bool isCapped(Experiments &experiments, const Cure &cure) {
  const Sighting &fault = *cure.witness.sighting;
  const Input &input = cure.condition.subject;
  if (cure.condition.kind != Kind::AtMost || input.kind == Input::Kind::DataScale) {
    return false;
  }
  const auto huge = experiments.test(planOf(cure), input, kBeyondAnySize, fault);
  if (huge.outcome == nullptr || huge.outcome->result.end == RunResult::End::OutOfSteps) {
    return false;
  }
  const bool turnedAway =
      huge.outcome->trapped() ||
      (fault.instruction != kNone && huge.outcome->result.shortcuts.empty() &&
       (huge.outcome->result.coverage.instructions[fault.instruction] & kExecuted) == 0);
  if (turnedAway || !huge.faulty() || !fault.is<OutOfBounds, ExcessCapacity>()) {
    return turnedAway;
  }
  if (cure.condition.bound > kSmallSize && onlyAdmitsAllThreads(cure, *huge.outcome)) {
    return false;
  }
  const auto large = experiments.test(planOf(cure), input, kBeyondAnySize / 4, fault);
  const auto keepsLastTrips = [](const Shortcut &shortcut) {
    return shortcut.kind == Shortcut::Kind::AlikeTrips ||
           shortcut.kind == Shortcut::Kind::OtherTrips;
  };
  return large.faulty() && extentOf(large) == extentOf(huge) &&
         std::ranges::all_of(huge.outcome->result.shortcuts, keepsLastTrips);
}

} // namespace

bool passesDynamicBytes(const Program &program, const Plan &plan, const Sighting &fault) {
  const auto *overrun = std::get_if<OutOfBounds>(&fault.event);
  const std::optional<uint64_t> &bytes = plan.scenario.dynamicBytes;
  return overrun != nullptr && program.objects[overrun->access.object].dynamic &&
         !overrun->subscript && overrun->access.offset >= 0 && bytes &&
         overrun->access.offset + overrun->access.bytes > static_cast<int64_t>(*bytes);
}

bool racesUnlessTiny(const Cure &cure) {
  constexpr int64_t kTiny = 8;
  constexpr int64_t kDegenerate = 2;
  const Sighting &fault = *cure.witness.sighting;
  const bool ofData = cure.condition.subject.kind == Input::Kind::DataScale;
  return fault.is<Race>() && !fault.has(kAtDataIndex) && cure.condition.kind == Kind::AtMost &&
         cure.condition.bound < kTiny &&
         (!fault.has(kAtAssumedAddress) || ofData || cure.condition.bound < kDegenerate ||
          feeds(cure, {&launchOf(cure).dynamicBytes, 1}));
}

bool onlyExcludesZero(const Condition &condition) {
  return condition.kind == Kind::AtLeast && condition.bound == 1 && !condition.other;
}

std::optional<Admission> findAdmission(const Cure &cure) {
  const Input &input = cure.condition.subject;
  const bool upper = cure.condition.kind == Kind::AtMost;
  if (input.kind != Input::Kind::HostUnknown || (!upper && cure.condition.kind != Kind::AtLeast)) {
    return std::nullopt;
  }
  const Launch &launch = launchOf(cure);
  const int64_t beyond = upper ? kBeyondAnySize : -kBeyondAnySize;
  const std::vector<int64_t> far = resultsAt(cure, beyond);
  const std::vector<int64_t> nearer = resultsAt(cure, upper ? int64_t{1} << 24 : -1);
  std::optional<Admission> tightest;
  for (const ExprId guard : launch.guards) {
    const std::vector<bool> involved = unknownsOf(launch, {&guard, 1});
    // A bound by another unknown, which nothing bounds, is no bound.
    const Expr &test = launch.expressions[guard];
    const bool againstUnknown =
        std::ranges::count(involved, true) > 1 && test.operands[1] != kNoExpr &&
        !isConstant(launch, {&test.operands[0], 1}) &&
        !isConstant(launch, {&test.operands[1], 1}) && isIntegerComparison(test.op);
    if (far[guard] != 0 || nearer[guard] != 0 || againstUnknown) {
      continue;
    }
    int64_t admitted = valueOf(planOf(cure), input);
    for (int64_t refused = beyond; std::abs(refused - admitted) > 1;) {
      const int64_t middle = std::midpoint(admitted, refused);
      (resultsAt(cure, middle)[guard] != 0 ? admitted : refused) = middle;
    }
    if (!tightest || (upper ? admitted < tightest->bound : admitted > tightest->bound)) {
      const auto place = launch.guardPlaces.find(guard);
      tightest = {place != launch.guardPlaces.end() ? place->second : SourceLocation{}, input.name,
                  admitted, upper};
    }
  }
  return tightest;
}

bool isMeant(Experiments &experiments, const Cure &cure) {
  if (needsFewThreads(cure)) {
    return true;
  }
  // A grid that is computed from a size is made for any, wherever that comes from.
  const bool setsGrid =
      cure.witness.sighting->is<Race, Divergence>() && feeds(cure, launchOf(cure).grid);
  if ((hasOrigin(cure, Unknown::Origin::Opaque) && !isFlag(cure) && !setsGrid) ||
      hasOpaqueBound(cure)) {
    return false;
  }
  if (isFlag(cure) || hasOrigin(cure, Unknown::Origin::Device) || findAdmission(cure)) {
    return true;
  }
  const Sighting &fault = *cure.witness.sighting;
  if (onlyExcludesZero(cure.condition)) {
    return false;
  }
  if (fault.is<Misaligned>()) {
    return misplacesWideNumbers(experiments.program(), cure);
  }
  if (fault.is<OutOfBounds>() && cure.condition.subject.kind == Input::Kind::DataScale) {
    return false;
  }
  if (fault.is<ExcessCapacity>()) {
    return isCapped(experiments, cure);
  }
  if (outgrowsItsOwnSize(experiments.program(), cure)) {
    return true;
  }
  // A block of an odd size takes other paths through any tree, which says nothing of intent.
  const bool oddBlock = cure.condition.kind != Kind::AtMost && feeds(cure, launchOf(cure).block);
  return needsOneBlock(cure) || needsLargestBlock(cure) || needsOnlyMoreTrips(cure) ||
         (!oddBlock && takesAProvidedPath(experiments.graph(), cure)) ||
         needsEvenTrips(experiments, cure) || isCapped(experiments, cure);
}

} // namespace smemlint::verdict
