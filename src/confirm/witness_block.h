#pragma once

#include <array>

namespace smemlint::confirm {

/// The block of a launch that shows a finding.
struct WitnessBlock {
  std::array<unsigned, 3> index{};
  std::array<unsigned, 3> cluster{1, 1, 1};
  unsigned long dynamicBytes = 0;
};

} // namespace smemlint::confirm
