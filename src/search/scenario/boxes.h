#pragma once

#include "smemlint/search/scenarios.h"

namespace smemlint::search {

/// Adds the boxes that the user states for tensor maps whose box the launch does not give. A path
/// stands for every map inside what it names, and the longest path wins.
void addStatedBoxes(const program::Program &program, const Overrides &overrides, Launch &launch);

} // namespace smemlint::search
