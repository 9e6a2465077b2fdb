#pragma once

#include "smemlint/support/dim3.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace smemlint {

/// A run that shows a finding: enough to launch the kernel again.
struct Witness {
  struct Scalar {
    enum class Kind : uint8_t { Integer, Float, Pointer };
    std::string name; ///< `n`, `params.rows`
    uint32_t parameter = 0;
    uint32_t offset = 0;
    uint32_t bytes = 0;
    Kind kind = Kind::Integer;
    /// Unset where the run did not depend on it. A pointer is 0 if null, else 1.
    std::optional<uint64_t> bits;
    uint32_t pointeeBytes = 0;
    bool pointsToFloats = false;

    SMEMLINT_FIELDS(name, parameter, offset, bytes, kind, bits, pointeeBytes, pointsToFloats)
  };
  Dim3 grid;
  Dim3 block;
  Dim3 cluster;
  Dim3 blockIndex = kOrigin;
  uint64_t dynamicBytes = 0;
  bool optIn = false; ///< The host raises the kernel's limit on dynamic bytes.
  bool mayNotEnd = false;
  std::vector<Dim3> threads;
  std::optional<int64_t> byteOffset;
  std::vector<Scalar> arguments; ///< Every scalar of every parameter.
  std::string unit;              ///< The translation unit in which the kernel was compiled.

  SMEMLINT_FIELDS(grid, block, cluster, blockIndex, dynamicBytes, optIn, mayNotEnd, threads,
                  byteOffset, arguments, unit)
};

} // namespace smemlint
