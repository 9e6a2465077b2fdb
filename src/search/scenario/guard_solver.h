#pragma once

#include "smemlint/symbolic/launch.h"

namespace smemlint::search {

using namespace symbolic;

struct GuardSolution {
  std::optional<std::vector<int64_t>> values;
  bool impossible = false;
};

/// Asks Z3, under a resource limit, for values with which the launch happens and is valid.
GuardSolution solveGuards(const Launch &launch, uint32_t maxThreads);

} // namespace smemlint::search
