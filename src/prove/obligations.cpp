#include "prove/obligations.h"

#include "smemlint/program/targets.h"
#include "smemlint/symbolic/expressions.h"

#include <algorithm>

namespace smemlint::prove {
namespace {

/// Whether the way to a meeting depends on a thread's group, but not on its lane there.
bool isAlikeInGroup(const Terms &terms, const Meeting &meeting) {
  Pool &pool = terms.pool;
  const ExprId rank = terms.symbols.rank();
  if (meeting.lanes == 0 || rank != terms.symbols.thread[0]) {
    return false;
  }
  const ExprId group = pool.unknown({0, pool.range(rank).high / meeting.lanes});
  const ExprId lane = pool.unknown({0, meeting.lanes - 1}, kOnThread);
  Pool::Substitution parts{{rank, pool.add(pool.times(group, meeting.lanes), lane)}};
  return (pool.marks(pool.substitute(meeting.reached, parts, kOnThread)) & kOnThread) == 0;
}

} // namespace

ExprId Terms::distinct() const {
  ExprId same = Pool::kTrue;
  for (const ExprId axis : symbols.thread) {
    same = pool.both(same, pool.equal(axis, facts.forOther(axis)));
  }
  return pool.negate(same);
}

ExprId Terms::together(unsigned lanes) const {
  const ExprId group = pool.divide(symbols.rank(), pool.constant(lanes));
  return pool.equal(group, facts.forOther(group));
}

ExprId Terms::inside(const Access &access, int64_t slack) const {
  // Most tests are decided by the bounds on the way there.
  const auto atMost = [&](ExprId a, ExprId b) {
    return pool.rangeWhere(access.reached, pool.subtract(a, b)).high <= slack
               ? Pool::kTrue
               : pool.atMost(a, pool.plus(b, slack));
  };
  ExprId any = Pool::kFalse;
  for (uint32_t index = 0; index < graph.program.objects.size(); ++index) {
    const Object &object = graph.program.objects[index];
    if (graph.rootsOfObject(index).meets(access.roots)) {
      const ExprId base = symbols.addressOf(index);
      const ExprId bytes =
          object.dynamic ? symbols.dynamicBytes : pool.constant(static_cast<int64_t>(object.bytes));
      any = pool.either(
          any, pool.both(atMost(base, access.address),
                         atMost(pool.add(access.address, access.bytes), pool.add(base, bytes))));
    }
  }
  for (const auto &[index, extent] : access.subscripts) {
    any = pool.both(any, pool.both(atMost(Pool::kFalse, index),
                                   atMost(index, pool.constant(static_cast<int64_t>(extent) - 1))));
  }
  return any;
}

/// As symbolic::findObstacle.
ExprId exceedsCapacity(const Terms &terms, const symbolic::Launch &launch,
                       std::string_view architecture) {
  Pool &pool = terms.pool;
  const auto fixed = static_cast<int64_t>(staticUse(terms.graph.program).bytes);
  const ExprId bytes = terms.symbols.dynamicBytes;
  const ExprId most =
      pool.constant(static_cast<int64_t>(
                        mostSharedBytes(launch.architectureOr(architecture)).value_or(INT32_MAX)) -
                    fixed);
  const ExprId aboveDefault =
      pool.below(pool.constant(static_cast<int64_t>(kDefaultSharedBytes) - fixed), bytes);
  ExprId refused = aboveDefault;
  if (launch.optInBytes != kNoExpr && hasOpaqueOptIn(launch)) {
    refused = Pool::kFalse;
  } else if (launch.optInBytes != kNoExpr) {
    const ExprId optIn = terms.symbols.valueOf(launch.optInBytes);
    refused = pool.select(
        pool.below(optIn, Pool::kFalse), aboveDefault,
        pool.either(pool.below(optIn, bytes), pool.both(aboveDefault, pool.below(most, optIn))));
  }
  return pool.both(bytes, pool.either(pool.below(most, bytes), refused));
}

/// Accesses on one path are asked about together.
void addBounds(const Terms &terms, std::vector<Obligation> &obligations) {
  constexpr size_t kMostCases = 24;
  Pool &pool = terms.pool;
  for (const Claim claim : {Claim::Bounds, Claim::Alignment}) {
    std::unordered_map<ExprId, size_t> byPath;
    for (const Access &access : terms.model.accesses) {
      const Instruction &instruction = terms.graph.program.instructions[access.instruction];
      const ExprId broken =
          claim == Claim::Bounds
              ? pool.negate(terms.inside(access))
              : pool.truth(pool.remainder(access.address, pool.constant(instruction.alignment)));
      if (const ExprId fails = pool.both(access.reached, broken);
          fails == Pool::kFalse || terms.footprints.neverHolds(broken) ||
          terms.footprints.neverHolds(fails)) {
        continue;
      }
      const auto [entry, isNew] = byPath.try_emplace(access.reached, obligations.size());
      if (isNew || obligations[entry->second].cases.size() == kMostCases) {
        entry->second = obligations.size();
        obligations.push_back({claim, instruction.site, access.reached});
      }
      std::vector<Obligation::Case> &cases = obligations[entry->second].cases;
      const ExprId formula =
          pool.both(broken, terms.facts.about(std::array{access.reached, broken}).facts);
      if (std::ranges::count(cases, formula, &Obligation::Case::formula) == 0) {
        cases.push_back({formula, &access});
      }
    }
  }
}

/// One thread gets there, and the other neither does nor has returned before any further barrier.
void addMeetings(const Terms &terms, std::vector<Obligation> &obligations) {
  Pool &pool = terms.pool;
  for (const Meeting &meeting : terms.model.meetings) {
    if (isAlikeInGroup(terms, meeting)) {
      continue;
    }
    std::vector<ExprId> roots{meeting.reached, meeting.phase};
    ExprId otherAbsent =
        terms.facts.forOtherInStep(pool.both(meeting.context, pool.negate(meeting.reached)));
    for (const auto &[reached, phase] : terms.model.returns) {
      // In other trips of its loops, such a path says nothing of what the thread really does.
      if ((pool.marks(reached) & kOnTrips) == 0) {
        const ExprId inTime = pool.atMost(terms.facts.forOtherInStep(phase), meeting.phase);
        otherAbsent = pool.both(
            otherAbsent, pool.negate(pool.both(terms.facts.forOtherInStep(reached), inTime)));
        roots.insert(roots.end(), {reached, phase});
      }
    }
    const ExprId facts = terms.facts.about(roots).facts;
    const ExprId common =
        pool.both(pool.both(facts, terms.facts.forOtherInStep(facts)),
                  meeting.lanes == 0 ? Pool::kTrue : terms.together(meeting.lanes));
    obligations.push_back(
        {Claim::Barrier, meeting.site, common, {{pool.both(meeting.reached, otherAbsent)}}});
  }
}

} // namespace smemlint::prove
