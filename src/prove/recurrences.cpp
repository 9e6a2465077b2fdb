#include "prove/recurrences.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace smemlint::prove {

using symbolic::Solver;

namespace {

constexpr size_t kLongestCycle = 128;
constexpr size_t kLongestSymbolicCycle = 4;
constexpr size_t kMostCandidates = 48;

/// The recurrences that an expression depends on.
std::vector<size_t> dependencies(const Pool &pool, const Recurrences &loop, ExprId root) {
  std::vector<bool> seen;
  pool.walk(root, seen, [&](ExprId id) { return (pool.marks(id) & onStandIn(loop.depth)) != 0; });
  std::vector<size_t> found;
  for (size_t index = 0; index < loop.all.size(); ++index) {
    if (seen[loop.all[index].standIn] || seen[loop.anyStandIn]) {
      found.push_back(index);
    }
  }
  return found;
}

bool mentions(const Pool &pool, ExprId root, ExprId part) {
  std::vector<bool> seen;
  pool.walk(root, seen, [&](ExprId id) { return id > part; });
  return seen[part];
}

/// x(k) = start + k * step, or x(k) = k == 0 ? start : next(k - 1).
bool solveDirectly(Pool &pool, const Recurrences &loop, Recurrence &own, ExprId trip,
                   Pool::Substitution &solved) {
  const Pool::Marks standIns = onStandIn(loop.depth);
  const ExprId next = pool.substitute(own.next, solved, standIns);
  const ExprId step = pool.subtract(next, own.standIn);
  if ((pool.marks(step) & (standIns | onTrip(loop.depth))) == 0 &&
      (!own.isCounter || pool.constantOf(step))) {
    own.form = pool.add(own.start, pool.multiply(trip, step));
  } else if ((pool.marks(next) & standIns) == 0) {
    Pool::Substitution before{{trip, pool.plus(trip, -1)}};
    own.form = pool.select(trip, pool.substitute(next, before, onTrip(loop.depth)), own.start);
  }
  return own.form != kNoExpr;
}

ExprId lookUp(Pool &pool, const std::vector<ExprId> &table, ExprId index) {
  const std::optional<int64_t> step =
      pool.constantOf(pool.subtract(table[1 % table.size()], table[0]));
  ExprId chain = table.back();
  bool even = step.has_value();
  for (size_t at = table.size(); at-- > 0;) {
    even = even && table[at] == pool.plus(table[0], *step * static_cast<int64_t>(at));
    chain =
        pool.select(pool.equal(index, pool.constant(static_cast<int64_t>(at))), table[at], chain);
  }
  return even ? pool.add(table[0], pool.times(index, *step)) : chain;
}

/// Values that depend only on each other, and come back to where they started.
bool solveCycle(Pool &pool, Recurrences &loop, size_t first, ExprId trip) {
  std::vector<size_t> members{first};
  for (size_t at = 0; at < members.size(); ++at) {
    const Recurrence &member = loop.all[members[at]];
    if (member.isCounter || mentions(pool, member.next, loop.anyStandIn)) {
      return false;
    }
    for (const size_t other : dependencies(pool, loop, member.next)) {
      if (std::ranges::count(members, other) == 0) {
        members.push_back(other);
      }
    }
  }
  std::vector<std::vector<ExprId>> tables(members.size());
  Pool::Substitution now;
  for (const size_t index : members) {
    now[loop.all[index].standIn] = loop.all[index].start;
  }
  for (size_t period = 1; period <= kLongestCycle; ++period) {
    Pool::Substitution next;
    bool closed = true;
    bool constant = true;
    for (size_t at = 0; at < members.size(); ++at) {
      const Recurrence &member = loop.all[members[at]];
      tables[at].push_back(now[member.standIn]);
      const ExprId value = next[member.standIn] =
          pool.substitute(member.next, now, onStandIn(loop.depth));
      closed &= value == member.start;
      constant &= pool.constantOf(value).has_value();
    }
    if (closed) {
      const ExprId index = pool.remainder(trip, pool.constant(static_cast<int64_t>(period)));
      loop.all[first].form = lookUp(pool, tables.front(), index);
      return true;
    }
    if (!constant && period == kLongestSymbolicCycle) {
      break;
    }
    now = std::move(next);
  }
  return false;
}

std::vector<ExprId> candidatesFor(Pool &pool, const Recurrences &loop) {
  std::vector<const Recurrence *> open;
  for (const Recurrence &own : loop.all) {
    if (own.form == kNoExpr && !own.isCounter && !pool.range(own.standIn).within(0, 1)) {
      open.push_back(&own);
    }
  }
  std::vector<ExprId> candidates;
  const auto add = [&](ExprId candidate) {
    if (candidates.size() < kMostCandidates && !pool.constantOf(candidate) &&
        std::ranges::count(candidates, candidate) == 0) {
      candidates.push_back(candidate);
    }
  };
  for (const Recurrence *own : open) {
    add(pool.atMost(Pool::kFalse, own->standIn));
    for (const Recurrence *other : open) {
      add(pool.atMost(own->standIn, other->start));
      add(pool.atMost(other->start, own->standIn));
      add(pool.atMost(own->standIn, other->standIn));
    }
    // A value that is picked from another's, or that is reset at a bound, keeps to that one's
    // tests.
    std::vector<bool> seen;
    for (const ExprId root : {loop.repeats, own->next}) {
      pool.walk(root, seen, [&](ExprId id) {
        const bool varies = (pool.marks(id) & onStandIn(loop.depth)) != 0;
        if (varies && (pool.is(id, Op::SLe) || pool.is(id, Op::Eq)) &&
            !mentions(pool, id, loop.anyStandIn)) {
          for (const size_t index : dependencies(pool, loop, id)) {
            Pool::Substitution swap{{loop.all[index].standIn, own->standIn}};
            const ExprId left = pool.substitute(pool[id].operands[0], swap, onStandIn(loop.depth));
            const ExprId right = pool[id].operands[1];
            add(pool.atMost(left, right));
            add(pool.atMost(left, pool.plus(right, 1)));
          }
        }
        return varies;
      });
    }
  }
  return candidates;
}

/// Drops the candidates that can be false where `premise` holds. Returns whether any was dropped.
bool dropFalse(Pool &pool, Solver &solver, std::vector<ExprId> &candidates, ExprId premise,
               Pool::Substitution &values, Pool::Marks standIns) {
  ExprId all = Pool::kTrue;
  for (const ExprId candidate : candidates) {
    all = pool.both(all, pool.substitute(candidate, values, standIns));
  }
  const Solver::Answer answer = solver.solve(pool.both(premise, pool.negate(all)));
  if (answer == Solver::Answer::No) {
    return false;
  }
  const size_t dropped = std::erase_if(candidates, [&](ExprId candidate) {
    return answer != Solver::Answer::Yes ||
           solver.valueOf(pool.substitute(candidate, values, standIns)) == 0;
  });
  if (dropped == 0) {
    candidates.clear();
  }
  return true;
}

} // namespace

void findClosedForms(Pool &pool, Recurrences &loop, ExprId trip) {
  for (bool progress = true; std::exchange(progress, false);) {
    Pool::Substitution solved;
    for (const Recurrence &own : loop.all) {
      if (own.form != kNoExpr) {
        solved[own.standIn] = own.form;
      }
    }
    for (Recurrence &own : loop.all) {
      progress |= own.form == kNoExpr && solveDirectly(pool, loop, own, trip, solved);
    }
    for (size_t index = 0; index < loop.all.size() && !progress; ++index) {
      progress = loop.all[index].form == kNoExpr && !isGeometric(pool, loop, loop.all[index]) &&
                 solveCycle(pool, loop, index, trip);
    }
  }
}

/// The first trips' steps are taken to go on, and the guesses that a trip can break are dropped.
void guessSteps(Pool &pool, Solver &solver, Recurrences &loop, ExprId trip) {
  const Pool::Marks standIns = onStandIn(loop.depth);
  const auto after = [&](const Recurrence &own, ExprId step, ExprId trips) {
    const ExprId sum = pool.add(own.start, pool.multiply(trips, step));
    const auto most = static_cast<uint64_t>(pool.range(own.standIn).high);
    return most > INT16_MAX
               ? sum
               : symbolic::wrapTo(pool, sum, std::bit_width(most) + (most > 1 ? 1 : 0));
  };
  std::array<Pool::Substitution, 3> firstTrips;
  for (size_t number = 0; number < firstTrips.size(); ++number) {
    for (const Recurrence &own : loop.all) {
      const ExprId value =
          number == 0 ? own.start : pool.substitute(own.next, firstTrips[number - 1], standIns);
      firstTrips[number][own.standIn] = value;
    }
  }
  std::map<Recurrence *, ExprId> steps;
  for (Recurrence &own : loop.all) {
    const ExprId step = pool.subtract(firstTrips[1][own.standIn], own.start);
    if (own.form == kNoExpr && pool.constantOf(step) &&
        firstTrips[2][own.standIn] == after(own, step, pool.constant(2))) {
      steps[&own] = step;
    }
  }
  for (size_t dropped = steps.size(); dropped != 0;) {
    Pool::Substitution forms;
    for (Recurrence &own : loop.all) {
      if (steps.contains(&own) || own.form != kNoExpr) {
        forms[own.standIn] = steps.contains(&own) ? after(own, steps[&own], trip) : own.form;
      }
    }
    dropped = std::erase_if(steps, [&](const auto &guess) {
      const ExprId next = pool.substitute(guess.first->next, forms, standIns);
      return solver.solve(pool.differ(next, after(*guess.first, guess.second,
                                                  pool.plus(trip, 1)))) != Solver::Answer::No;
    });
  }
  for (const auto &[own, step] : steps) {
    own->form = after(*own, step, trip);
  }
}

bool isGeometric(Pool &pool, const Recurrences &loop, const Recurrence &recurrence) {
  constexpr int64_t kSample = 96;
  Pool::Substitution sample{{recurrence.standIn, pool.constant(kSample)}};
  const std::optional<int64_t> next =
      pool.constantOf(pool.substitute(recurrence.next, sample, onStandIn(loop.depth)));
  sample = {{recurrence.standIn, pool.constant(2 * kSample)}};
  const std::optional<int64_t> twice =
      pool.constantOf(pool.substitute(recurrence.next, sample, onStandIn(loop.depth)));
  return recurrence.form == kNoExpr && next && twice && *next > 2 && *twice > *next + 2 &&
         (*next == 2 * kSample || *next == 4 * kSample || *next <= kSample / 2);
}

std::vector<bool> findPerThread(const Pool &pool, const Recurrences &loop) {
  std::vector<bool> perThread;
  std::vector<std::vector<size_t>> sources;
  for (const Recurrence &own : loop.all) {
    perThread.push_back(((pool.marks(own.start) | pool.marks(own.next)) & kOnThread) != 0);
    sources.push_back(dependencies(pool, loop, own.next));
  }
  for (bool spread = true; std::exchange(spread, false);) {
    for (size_t index = 0; index < perThread.size(); ++index) {
      if (!perThread[index] &&
          std::ranges::any_of(sources[index], [&](size_t source) { return perThread[source]; })) {
        perThread[index] = spread = true;
      }
    }
  }
  return perThread;
}

/// Houdini: what holds at the start is assumed, and pruned until each trip preserves it.
ExprId findInvariant(Pool &pool, Solver &solver, const Recurrences &loop, ExprId context,
                     Pool::Substitution solved) {
  const Pool::Marks standIns = onStandIn(loop.depth);
  std::vector<ExprId> candidates = candidatesFor(pool, loop);
  Pool::Substitution starts;
  Pool::Substitution nexts;
  for (const Recurrence &own : loop.all) {
    starts[own.standIn] = own.start;
    nexts[own.standIn] = pool.substitute(own.next, solved, standIns);
  }
  while (!candidates.empty() && dropFalse(pool, solver, candidates, context, starts, standIns)) {
  }
  const auto conjunction = [&] {
    ExprId all = Pool::kTrue;
    for (const ExprId candidate : candidates) {
      all = pool.both(all, candidate);
    }
    return all;
  };
  while (!candidates.empty() &&
         dropFalse(pool, solver, candidates,
                   pool.both(context, pool.substitute(pool.both(loop.repeats, conjunction()),
                                                      solved, standIns)),
                   nexts, standIns)) {
  }
  return conjunction();
}

} // namespace smemlint::prove
