#pragma once

#include "smemlint/support/dim3.h"

#include <string>

namespace smemlint {

/// "a block of 32x8 threads"
inline std::string describeBlock(Dim3 block) {
  std::string text = "a block of " + std::to_string(block.x);
  text += block.y > 1 || block.z > 1 ? "x" + std::to_string(block.y) : "";
  text += block.z > 1 ? "x" + std::to_string(block.z) : "";
  return text + (block.volume() == 1 ? " thread" : " threads");
}

} // namespace smemlint
