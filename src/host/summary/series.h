#pragma once

#include "host/interpreter/sightings.h"

namespace smemlint::host {

/// Sightings of one kernel at one place, in the order of the program.
using Series = std::vector<const Sighting *>;

/// Leaves out those that repeat an earlier one's values further down its path.
Series withoutRepeats(const Series &series);

/// Keeps the first, those with a block or a size of their own, and those with an extreme value.
/// One more sighting covers all the others.
std::vector<Sighting> shorten(const Series &series, Terms &terms);

} // namespace smemlint::host
