#pragma once

#include "smemlint/kernel/program.h"

namespace smemlint::launch {

/// How well a block shape suits a kernel's static arrays and assertions.
struct Fit {
  unsigned faults = 0; ///< Instructions that overrun an array, and assertions that fail.
  double filled = 0;   ///< The mean share of each thread-indexed array up to its highest index.
};

/// Follows the last thread of a block alone, with unknown arguments and data.
Fit probeBlock(const kernel::Program &program, Dim3 block);

} // namespace smemlint::launch
