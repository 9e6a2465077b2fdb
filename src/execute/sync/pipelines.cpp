#include "execute/sync/pipelines.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace smemlint::execute {

namespace {

/// Trips are skipped if they would cost more steps than this. Where they differ, or the run could
/// still be a proof, they may take half of what is left of the budget.
constexpr uint64_t kWorthSkipping = 2'000'000;
constexpr uint64_t kLastTrips = 2;
constexpr size_t kLongestHistory = 1024;

} // namespace

void Pipelines::enterLoop(uint32_t loop) {
  for (const Threads warp : warpsOf(group_.threads)) {
    Standing &standing = standings_[{loop, warp.front()}];
    standing = {.entries = standing.entries + 1};
  }
}

uint64_t Pipelines::fingerprint(uint32_t loop) const {
  uint64_t hash = mix(mix(loop, group_.threads.front()), scheduler_.fingerprint());
  for (const auto &[who, standing] : standings_) {
    hash = mix(hash, standing.cyclic);
  }
  return mix(mix(hash, barriers_.fingerprint()), mbarriers_.fingerprint());
}

uint64_t Pipelines::periodsSince(const Moment &then) const {
  std::optional<uint64_t> periods;
  uint64_t unit = 1;
  for (const auto &[who, now] : standings_) {
    const auto before = then.standings.find(who);
    if (before == then.standings.end() || now.owed != 0) {
      return 0;
    }
    if (now.trips == before->second.trips) {
      continue;
    }
    // A loop that was entered anew lies inside the period, and must be just as far as it was.
    if (now.entries != before->second.entries || !now.remaining) {
      return 0;
    }
    const uint64_t trips = now.trips - before->second.trips;
    const uint64_t spare = *now.remaining - std::min(*now.remaining, trips + kLastTrips);
    periods = std::min(periods.value_or(UINT64_MAX), spare / trips);
    const uint64_t ownPeriod = shapes_.loops[who.first].period;
    unit = std::lcm(unit, ownPeriod / std::gcd(ownPeriod, trips));
  }
  return periods.value_or(0) / unit * unit;
}

void Pipelines::lookForPeriod(uint32_t loop) {
  charge(standings_.size() * 8);
  if (history_.size() == kLongestHistory) {
    history_.clear();
  }
  const RunResult &run = journal_.result;
  const auto [entry, isNew] = history_.try_emplace(fingerprint(loop));
  const Moment then = std::exchange(entry->second, {standings_, run.steps});
  const uint64_t periods = isNew ? 0 : periodsSince(then);
  if (periods == 0) {
    return;
  }
  const bool tripsDiffer = std::ranges::any_of(standings_, [&](const auto &now) {
    return now.second.trips != then.standings.at(now.first).trips &&
           shapes_.loops[now.first.first].tripsDiffer;
  });
  const uint64_t rest = setup_.steps - std::min(setup_.steps, run.steps);
  const uint64_t worthSkipping = run.isExact() || tripsDiffer ? rest / 2 : kWorthSkipping;
  if (periods < worthSkipping / (run.steps - then.steps)) {
    return;
  }
  for (auto &[who, standing] : standings_) {
    standing.owed = periods * (standing.trips - then.standings.at(who).trips);
    if (standing.owed != 0) {
      journal_.shortcutAt(program_.loops[who.first].site, shapes_.loops[who.first].tripsDiffer
                                                              ? Shortcut::Kind::OtherTrips
                                                              : Shortcut::Kind::AlikeTrips);
    }
  }
  history_.clear();
}

uint64_t Pipelines::tripsToSkip(uint32_t loop, uint64_t cyclic, std::optional<uint64_t> remaining) {
  std::vector<Standing *> warps;
  for (const Threads warp : warpsOf(group_.threads)) {
    Standing &standing = standings_[{loop, warp.front()}];
    ++standing.trips;
    standing.cyclic = cyclic;
    if (remaining) {
      standing.remaining = remaining;
    } else if (standing.remaining.value_or(0) != 0) {
      --*standing.remaining;
    }
    warps.push_back(&standing);
  }
  if (warps.front()->owed == 0) {
    lookForPeriod(loop);
  }
  const uint64_t trips = warps.front()->owed;
  for (Standing *standing : warps) {
    // Warps that now run together must have had the same way to go.
    if (std::exchange(standing->owed, 0) != trips) {
      journal_.leavePath();
      journal_.loseOrder(0, UINT32_MAX);
    }
    standing->trips += trips;
    if (trips != 0) {
      standing->remaining.reset();
    }
  }
  return trips;
}

} // namespace smemlint::execute
