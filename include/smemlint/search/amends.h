#pragma once

#include "smemlint/search/plan.h"

#include <deque>

namespace smemlint::search {

/// Whether it leaves out trips that may differ from those run.
bool shortensLoop(const Shortcut &shortcut);

/// Whether some other run of the launch did without the shortcut.
bool isMadeUpFor(const Program &program, const Shortcut &shortcut, const std::deque<Outcome> &runs);

} // namespace smemlint::search
