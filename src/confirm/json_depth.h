#pragma once

#include <stdexcept>

namespace smemlint::confirm {

/// A callback for nlohmann's parser. The library copies and prints by recursion.
inline constexpr auto refuseDeepNesting = [](int depth, auto /*event*/, auto & /*value*/) {
  constexpr int kMaxDepth = 200;
  if (depth > kMaxDepth) {
    throw std::runtime_error("it is nested too deeply");
  }
  return true;
};

} // namespace smemlint::confirm
