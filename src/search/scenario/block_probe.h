#pragma once

#include "smemlint/program/program.h"

namespace smemlint::search {

/// How well a block shape suits a kernel's static arrays and assertions.
struct Fit {
  unsigned faults = 0; ///< Instructions that overrun an array, and assertions that fail.
  double filled = 0;   ///< The mean share of each thread-indexed array up to its highest index.
};

/// Follows the first and the last thread of a block's last row, with unknown arguments and data.
Fit probeBlock(const program::Program &program, Dim3 block);

} // namespace smemlint::search
