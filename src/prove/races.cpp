#include "prove/obligations.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <set>

namespace smemlint::prove {
namespace {

constexpr size_t kMostCases = 16;

/// Accesses that differ in nothing but a constant offset.
struct Family {
  const Access *first = nullptr;
  std::set<int64_t> offsets;
  bool sameValue = true;
  ExprId address = kNoExpr;
  ExprId holds = Pool::kTrue; ///< It is reached, and the address is one of the family's.
  int64_t unit = 0;           ///< Divides every address.
  std::vector<Facts::Count> counts;
  mutable std::optional<std::optional<Footprint>> footprint; ///< Once a pair has needed it.
};

std::vector<Family> gather(const Terms &terms) {
  Pool &pool = terms.pool;
  std::vector<Family> families;
  std::unordered_map<uint64_t, size_t> index;
  uint64_t copies = 0;
  for (const Access &access : terms.model.accesses) {
    const int64_t offset = pool.linear(access.address).constant;
    uint64_t key =
        symbolic::keyOf({access.reached, pool.plus(access.address, -offset), access.bytes,
                         access.roots.shared, access.writes, access.atomic, access.async,
                         access.warpWide, access.loops.empty() ? kNone : access.loops.back()});
    for (const ExprId counter : access.counters) {
      key = symbolic::keyOf({key, counter});
    }
    // Whether an access comes before its own thread's copy goes by its place.
    copies += access.async ? 1 : 0;
    key = symbolic::keyOf({key, copies});
    const auto [entry, isNew] = index.try_emplace(key, families.size());
    Family &family = isNew ? families.emplace_back(Family{&access}) : families[entry->second];
    family.offsets.insert(offset);
    family.sameValue &= access.value == family.first->value;
  }
  return families;
}

void describe(const Terms &terms, Family &family) {
  Pool &pool = terms.pool;
  const Access &access = *family.first;
  const int64_t lowest = *family.offsets.begin();
  int64_t step = 0;
  for (const int64_t offset : family.offsets) {
    step = std::gcd(step, offset - lowest);
  }
  const int64_t last = step == 0 ? 0 : (*family.offsets.rbegin() - lowest) / step;
  const ExprId which = terms.facts.privateUnknown({0, last});
  family.address =
      pool.add(pool.plus(access.address, lowest - pool.linear(access.address).constant),
               pool.times(which, step));
  ExprId isMember = last + 1 == std::ssize(family.offsets) ? Pool::kTrue : Pool::kFalse;
  for (const int64_t offset : family.offsets) {
    isMember =
        pool.either(isMember, pool.equal(pool.times(which, step), pool.constant(offset - lowest)));
  }
  const symbolic::Linear sum = pool.linear(family.address);
  family.unit = sum.constant;
  for (const auto &term : sum.terms) {
    family.unit = std::gcd(family.unit, term.second);
  }
  std::vector<ExprId> roots(access.counters.begin(), access.counters.end());
  roots.insert(roots.end(), {access.reached, access.address, access.bytes});
  Facts::Known known = terms.facts.about(roots);
  family.holds = pool.both(pool.both(access.reached, isMember), known.facts);
  family.counts = std::move(known.counts);
}

/// States when an access of one thread and one of the other race.
class Pair {
public:
  Pair(const Terms &terms, const Family &own, const Family &other)
      : terms_(terms), pool_(terms.pool), own_(own), other_(other), a_(*own.first),
        b_(*other.first) {}

  ExprId race() {
    ExprId all = a_.async || b_.async ? inFlight() : inOnePhase();
    if (all != Pool::kFalse) {
      all = pool_.both(all, overlap());
    }
    if (all == Pool::kFalse || liesApart()) {
      return Pool::kFalse;
    }
    all = pool_.both(
        all, pool_.both(second(other_.holds), terms_.facts.order(own_.counts, other_.counts)));
    return pool_.both(all, pool_.both(withinLastTrips(a_, b_), second(withinLastTrips(b_, a_))));
  }

private:
  ExprId second(ExprId id) { return terms_.facts.forOther(id); }

  [[nodiscard]] const std::optional<Footprint> &footprintOf(const Family &family) const {
    return family.footprint
               ? *family.footprint
               : family.footprint.emplace(terms_.footprints.of(*family.first, family.offsets));
  }

  bool liesApart() {
    int64_t lanes = 1;
    for (unsigned shift = 1; shift <= 5; ++shift) {
      const size_t counter = kLanePhase + shift - 1;
      lanes = pool_.equal(a_.counters[counter], second(b_.counters[counter])) == Pool::kFalse
                  ? 1 << shift
                  : lanes;
    }
    if (a_.async || b_.async) {
      return false;
    }
    const std::optional<Footprint> &own = footprintOf(own_);
    const std::optional<Footprint> &other = own ? footprintOf(other_) : own;
    return own && other && own->avoids(*other, a_.warpWide || b_.warpWide ? kWarpSize : lanes);
  }

  ExprId inOnePhase() {
    ExprId all = pool_.equal(a_.counters[kPhase], second(b_.counters[kPhase]));
    if (all == Pool::kFalse) {
      return all;
    }
    for (unsigned shift = 1; shift <= 5; ++shift) {
      const size_t counter = kLanePhase + shift - 1;
      if (a_.counters[counter] != Pool::kFalse || b_.counters[counter] != Pool::kFalse) {
        all = pool_.both(
            all, pool_.implies(terms_.together(1U << shift),
                               pool_.equal(a_.counters[counter], second(b_.counters[counter]))));
      }
    }
    return a_.warpWide || b_.warpWide ? pool_.both(all, pool_.negate(terms_.together(kWarpSize)))
                                      : all;
  }

  /// A copy is over for its own thread once that has waited, and for the others after a barrier
  /// more.
  ExprId inFlight() {
    const ExprId apart = terms_.distinct();
    ExprId sameTrips = Pool::kTrue;
    for (const uint32_t loop : a_.loops) {
      const ExprId trip = terms_.model.trips[loop].number;
      sameTrips = std::ranges::count(b_.loops, loop) != 0
                      ? pool_.both(sameTrips, pool_.equal(trip, second(trip)))
                      : sameTrips;
    }
    // Whether the trips of the common loops put one access first; `tie` decides equal ones.
    const auto inEarlierTrip = [&](bool own, bool tie) {
      ExprId earlier = tie ? Pool::kTrue : Pool::kFalse;
      for (const uint32_t loop : std::views::reverse(a_.loops)) {
        const ExprId trip = terms_.model.trips[loop].number;
        if (std::ranges::count(b_.loops, loop) != 0) {
          earlier =
              pool_.either(own ? pool_.below(trip, second(trip)) : pool_.below(second(trip), trip),
                           pool_.both(pool_.equal(trip, second(trip)), earlier));
        }
      }
      return earlier;
    };
    const auto precedes = [&](const Access &first, bool firstIsOwn) {
      const Access &later = firstIsOwn ? b_ : a_;
      const auto early = [&](Counter counter) {
        return firstIsOwn ? first.counters[counter] : second(first.counters[counter]);
      };
      const auto late = [&](Counter counter) {
        return firstIsOwn ? second(later.counters[counter]) : later.counters[counter];
      };
      if (first.async) {
        return pool_.below(early(kCommitted),
                           pool_.select(apart, late(kVisible), late(kCompleted)));
      }
      const ExprId inProgram = pool_.either(pool_.below(early(kCommitted), late(kCommitted)),
                                            inEarlierTrip(firstIsOwn, &first < &later));
      return pool_.either(pool_.below(early(kPhase), late(kPhase)),
                          pool_.both(pool_.negate(apart), inProgram));
    };
    const ExprId itself = &a_ == &b_ ? pool_.both(pool_.negate(apart), sameTrips) : Pool::kFalse;
    return pool_.negate(
        pool_.either(itself, pool_.either(precedes(a_, true), precedes(b_, false))));
  }

  ExprId overlap() {
    const ExprId there = second(other_.address);
    const std::optional<int64_t> bytes = pool_.constantOf(a_.bytes);
    const bool cellByCell =
        bytes && a_.bytes == b_.bytes && own_.unit % *bytes == 0 && other_.unit % *bytes == 0;
    ExprId meet = cellByCell
                      ? pool_.equal(own_.address, there)
                      : pool_.both(pool_.below(own_.address, pool_.add(there, second(b_.bytes))),
                                   pool_.below(there, pool_.add(own_.address, a_.bytes)));
    if (a_.async || b_.async) {
      return meet;
    }
    meet = pool_.both(meet, terms_.distinct());
    if (cellByCell && a_.value != kNoExpr && b_.value != kNoExpr && own_.sameValue &&
        other_.sameValue) {
      meet = pool_.both(meet, pool_.differ(a_.value, second(b_.value)));
    }
    return meet;
  }

  /// An access in a loop comes no later than the trip that leaves it for the other.
  ExprId withinLastTrips(const Access &inside, const Access &after) {
    ExprId all = Pool::kTrue;
    for (const uint32_t loop :
         &inside < &after ? std::span(inside.loops) : std::span<const uint32_t>()) {
      const Trip &trip = terms_.model.trips[loop];
      if (std::ranges::count(after.loops, loop) == 0 &&
          (pool_.marks(trip.last) & kOnComputed) != 0) {
        all = pool_.both(all, pool_.atMost(trip.number, trip.last));
      }
    }
    return all;
  }

  const Terms &terms_;
  Pool &pool_;
  const Family &own_;
  const Family &other_;
  const Access &a_;
  const Access &b_;
};

} // namespace

void addRaces(const Terms &terms, std::vector<Obligation> &obligations) {
  std::vector<Family> families = gather(terms);
  for (Family &family : families) {
    describe(terms, family);
  }
  for (const Family &own : families) {
    const Access &store = *own.first;
    const size_t before = obligations.size();
    for (const Family &other : store.writes ? std::span(families) : std::span<Family>()) {
      const Access &access = *other.first;
      if ((access.writes && &other < &own) || !store.roots.meets(access.roots) ||
          (store.atomic && access.atomic)) {
        continue;
      }
      const ExprId race = Pair(terms, own, other).race();
      if (race == Pool::kFalse) {
        continue;
      }
      if (obligations.size() == before || obligations.back().cases.size() == kMostCases) {
        obligations.push_back(
            {Claim::Race, terms.graph.program.instructions[store.instruction].site, own.holds});
      }
      obligations.back().cases.push_back({race, &store, &access});
    }
  }
}

} // namespace smemlint::prove
