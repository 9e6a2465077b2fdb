#include "smemlint/search/amends.h"

#include <algorithm>

namespace smemlint::search {

bool shortensLoop(const Shortcut &shortcut) {
  return shortcut.kind == Shortcut::Kind::OtherTrips || shortcut.kind == Shortcut::Kind::CutLoop;
}

bool isMadeUpFor(const Program &program, const Shortcut &shortcut,
                 const std::deque<Outcome> &runs) {
  using enum Shortcut::Kind;
  const auto completes = [&](const Outcome &run) {
    if (run.result.end != RunResult::End::Finished) {
      return false;
    }
    const auto sameLoop = [&](const Shortcut &other) {
      return other.site == shortcut.site && shortensLoop(other);
    };
    for (uint32_t loop = 0; loop < program.loops.size(); ++loop) {
      if (program.loops[loop].site == shortcut.site && run.result.coverage.trips[loop] != 0) {
        return std::ranges::none_of(run.result.shortcuts, sameLoop);
      }
    }
    return false;
  };
  switch (shortcut.kind) {
  case AlikeTrips:
  case UnwrittenValues:
  case StoredValues:
    return true;
  case OtherTrips:
  case CutLoop:
  case StuckLoop:
    return std::ranges::any_of(runs, [&](const Outcome &run) {
      return completes(run) && !run.result.shortcuts.contains(shortcut);
    });
  case OutOfSteps:
  case HugeCopy:
  case UnknownWait:
    return std::ranges::any_of(runs, [&](const Outcome &run) {
      return run.result.end == RunResult::End::Finished &&
             std::ranges::count(run.result.shortcuts, shortcut.kind, &Shortcut::kind) == 0;
    });
  default:
    return false;
  }
}

} // namespace smemlint::search
