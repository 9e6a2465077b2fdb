#pragma once

#include "random_kernel.h"

namespace smemlint::execute::test {

struct Faults {
  bool races = false;
  bool overruns = false;

  [[nodiscard]] bool any() const { return races || overruns; }
};

/// Knows nothing of clocks or formulas: it runs the threads in many orders, the first of which are
/// ascending and descending, and sees whether two accesses ever swap.
Faults simulate(const RandomKernel &kernel, uint32_t argument = 0, unsigned orders = 2);

} // namespace smemlint::execute::test
