#pragma once

#include "confirm/options.h"

#include <string>

namespace smemlint::confirm {

/// The tools and the GPU of this machine. With --compile-only, just nvcc and the architecture.
struct Toolchain {
  std::string nvcc;
  std::string nvccVersion;
  std::string sanitizer;
  std::string sanitizerVersion;
  bool checksSharedInitialization = false;
  std::string gpu;
  std::string architecture; ///< Such as `sm_90a`.
};

/// Throws std::runtime_error, saying what is missing.
Toolchain findToolchain(const Options &options);

} // namespace smemlint::confirm
