#pragma once

#include "smemlint/support/dim3.h"
#include "smemlint/support/source_location.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace smemlint {

/// A run that shows a finding: enough to launch the kernel again.
struct Witness {
  /// Consecutive values in a buffer, all equal.
  struct Datum {
    int64_t offset = 0; ///< In bytes from the pointer.
    uint32_t bytes = 0; ///< Of one value.
    uint32_t count = 1;
    uint64_t bits = 0;

    SMEMLINT_FIELDS(offset, bytes, count, bits)
  };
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
    std::vector<uint32_t> pointeePointers; ///< Where each element holds a pointer itself.
    std::vector<Datum> data;               ///< What the run's branches and addresses rested on.

    SMEMLINT_FIELDS(name, parameter, offset, bytes, kind, bits, pointeeBytes, pointsToFloats,
                    pointeePointers, data)
  };
  /// A `__constant__` or `__device__` variable.
  struct Variable {
    std::string symbol;
    std::vector<Scalar> scalars; ///< Its pointers, and the numbers that the run depended on.

    SMEMLINT_FIELDS(symbol, scalars)
  };
  /// A `CUtensorMap` among the arguments.
  struct TensorMap {
    uint32_t parameter = 0;
    uint32_t offset = 0;
    uint32_t rank = 0;     ///< 0 if unknown.
    uint64_t boxBytes = 0; ///< What one copy moves; 0 if unknown.

    SMEMLINT_FIELDS(parameter, offset, rank, boxBytes)
  };
  /// What goes wrong in the run, for a rule that stands for several faults.
  enum class Effect : uint8_t {
    None,
    Race,
    Overrun,
    Misalignment,
    UnwrittenRead,
    Divergence,
    Refusal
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
  std::string symbol;            ///< The kernel, as the linker knows it.
  std::vector<Variable> variables;
  std::vector<TensorMap> tensorMaps;
  Effect effect = Effect::None;
  std::vector<SourceLocation> places; ///< Where it does.

  SMEMLINT_FIELDS(grid, block, cluster, blockIndex, dynamicBytes, optIn, mayNotEnd, threads,
                  byteOffset, arguments, unit, symbol, variables, tensorMaps, effect, places)
};

} // namespace smemlint
