#pragma once

#include "smemlint/kernel/program.h"

namespace smemlint::engine {

inline constexpr uint64_t kMostThreads = 1024;

/// Common shapes of at least two warps, with more than one thread along each axis that is read.
std::vector<Dim3> commonShapes(const kernel::Program &program);

} // namespace smemlint::engine
