#include "checks/races.h"

#include "checks/spelling.h"

#include <algorithm>
#include <array>

namespace smemlint::checks {
namespace {

using execute::Access;
using execute::Race;

/// The instructions before which a barrier would lie between the two accesses.
std::array<Span, 2> gapOf(const Kernel &kernel, const Race &race) {
  const uint32_t earlier = race.earlier.instruction;
  const uint32_t later = race.later.instruction;
  if (race.loop == kNone) {
    return {Span{std::min(earlier, later) + 1, std::max(earlier, later) + 1}};
  }
  const Span loop = kernel.spanOfLoop(race.loop);
  return {Span{earlier + 1, loop.end + 1}, Span{loop.begin, later + 1}};
}

bool hasBarrierBetween(const Kernel &kernel, uint32_t one, uint32_t other) {
  const auto begin = kernel.program.instructions.begin();
  return std::any_of(
      begin + std::min(one, other), begin + std::max(one, other),
      [](const auto &instruction) { return instruction.op == program::Op::Barrier; });
}

std::string pendingVerb(const Access &access) {
  switch (access.kind) {
  case Access::Kind::Read:
    return "read it";
  case Access::Kind::Write:
    return "write it";
  case Access::Kind::Update:
    return "update it";
  case Access::Kind::Atomic:
    break;
  }
  return "access it atomically";
}

std::string participle(const Access &access) {
  switch (access.kind) {
  case Access::Kind::Read:
    return "read";
  case Access::Kind::Write:
    return "written";
  case Access::Kind::Update:
    return "updated";
  case Access::Kind::Atomic:
    break;
  }
  return "accessed atomically";
}

std::string describe(const Kernel &kernel, const Race &race) {
  const auto &[earlier, later] = std::tie(race.earlier, race.later);
  const std::string cell = spellCell(kernel, later);
  std::string other = spell(kernel, earlier.thread);
  if (race.acrossBlocks && earlier.thread.clusterRank == 0) {
    other += " of block 0";
  }
  if (earlier.instruction == later.instruction && race.loop == kNone) {
    return spell(kernel, later.thread) + " and " + other + (later.dataIndexed ? " may" : "") +
           " both write " + cell + ", and their values may differ";
  }
  const bool overwrites =
      later.kind == Access::Kind::Write && earlier.kind == Access::Kind::Read && !later.async;
  return spell(kernel, later.thread) + " " + (overwrites ? "overwrites" : verbOf(later)) + " " +
         cell + " while " + other + " may still " + pendingVerb(earlier);
}

} // namespace

bool losesUpdate(const Race &race) {
  return race.earlier.kind == Access::Kind::Update && race.later.kind == Access::Kind::Update;
}

bool isAsynchronous(const Race &race) { return race.earlier.async || race.missingProxyFence; }

Fault raceFault(const Kernel &kernel, const verdict::Observation &observation, const Race &race,
                const std::string &missingOrder) {
  Fault fault = faultAt(kernel, observation, race.later, describe(kernel, race));
  fault.threads.push_back(race.earlier.thread.index);
  if (race.earlier.instruction != race.later.instruction || race.loop != kNone) {
    fault.noteAccess(kernel, race.earlier,
                     "'" + kernel.object(race.earlier.object).name + "' is " +
                         participle(race.earlier) + " here" +
                         (race.loop == kNone ? "" : ", in the previous trip of the loop") +
                         ", with no " + missingOrder + " in between");
  }
  fault.dataIndexed = race.earlier.dataIndexed || race.later.dataIndexed;
  return fault;
}

bool betweenSameLines(const Kernel &kernel, const Race &a, const Race &b) {
  const auto matches = [&](const Access &first, const Access &second) {
    return kernel.onSameLine(a.earlier.instruction, first.instruction) &&
           kernel.onSameLine(a.later.instruction, second.instruction);
  };
  return a.later.object == b.later.object &&
         (matches(b.earlier, b.later) || matches(b.later, b.earlier));
}

bool namesAccess(const Kernel &kernel, const Finding &finding, const execute::Access &access) {
  const SourceLocation &location = kernel.placeOf(access.instruction);
  return sameLine(finding.location, location) ||
         std::ranges::any_of(finding.related, [&](const RelatedPlace &place) {
           return place.role == Role::Access && sameLine(place.location, location);
         });
}

bool separates(const Kernel &kernel, uint32_t instruction, const Race &race) {
  return std::ranges::any_of(gapOf(kernel, race),
                             [&](Span span) { return span.contains(instruction); });
}

bool oneBarrierFixes(const Kernel &kernel, const Fault &a, const Fault &b) {
  const auto *first = a.event<Race>();
  const auto *second = b.event<Race>();
  if (first == nullptr || second == nullptr) {
    return false;
  }
  const std::array<Span, 2> gap = gapOf(kernel, *second);
  return std::ranges::any_of(gapOf(kernel, *first), [&](Span span) {
    return span.overlaps(gap[0]) || span.overlaps(gap[1]);
  });
}

bool inDifferentPhases(const Kernel &kernel, const Fault &a, const Fault &b) {
  const auto *first = a.event<Race>();
  const auto *second = b.event<Race>();
  if (first == nullptr || second == nullptr || oneBarrierFixes(kernel, a, b)) {
    return false;
  }
  for (const uint32_t one : {first->earlier.instruction, first->later.instruction}) {
    for (const uint32_t other : {second->earlier.instruction, second->later.instruction}) {
      if (kernel.onSameLine(one, other) || !hasBarrierBetween(kernel, one, other)) {
        return false;
      }
    }
  }
  return true;
}

bool readsAheadOfRace(const Kernel &kernel, const Fault &cause, const Fault &effect) {
  const auto *race = cause.event<Race>();
  return race != nullptr && effect.event<execute::UninitializedRead>() != nullptr &&
         effect.object == cause.object &&
         (kernel.onSameLine(effect.instruction, race->earlier.instruction) ||
          kernel.onSameLine(effect.instruction, race->later.instruction));
}

} // namespace smemlint::checks
