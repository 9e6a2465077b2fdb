#pragma once

#include "smemlint/support/fields.h"

#include <compare>
#include <cstdint>

namespace smemlint {

/// A shape or a position in one, as CUDA's `dim3`.
struct Dim3 {
  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;

  [[nodiscard]] uint64_t volume() const { return uint64_t{x} * y * z; }
  auto operator<=>(const Dim3 &) const = default;

  SMEMLINT_FIELDS(x, y, z)
};

inline constexpr Dim3 kOrigin{0, 0, 0};
inline constexpr uint32_t kWarpSize = 32;

} // namespace smemlint
