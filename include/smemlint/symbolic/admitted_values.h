#pragma once

#include "smemlint/symbolic/launch.h"

namespace smemlint::symbolic {

/// Every value that the guards on one unknown alone admit. Empty if there are more than `most`, or
/// if nothing bounds them.
std::vector<int64_t> admittedValues(const Launch &launch, uint32_t unknown, size_t most);

} // namespace smemlint::symbolic
