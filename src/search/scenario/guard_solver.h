#pragma once

#include "smemlint/symbolic/launch.h"

namespace smemlint::search {

using namespace symbolic;

/// Asks Z3, under a resource limit, for values with which the launch happens and is valid.
std::optional<std::vector<int64_t>> solveGuards(const Launch &launch, uint32_t maxThreads);

} // namespace smemlint::search
