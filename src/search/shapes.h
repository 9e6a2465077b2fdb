#pragma once

#include "smemlint/program/program.h"

namespace smemlint::search {

inline constexpr uint64_t kMostThreads = 1024;

/// Common shapes of at least two warps, with more than one thread along each axis that is read.
std::vector<Dim3> commonShapes(const program::Program &program);

} // namespace smemlint::search
