#pragma once

#include "verdict/experiments.h"

namespace smemlint::verdict {

/// Whether a fault needs large values from memory, which nothing in the source bounds.
bool needsLargeLoadedSizes(Experiments &experiments, const Outcome &outcome, const Sighting &fault);

} // namespace smemlint::verdict
