#pragma once

#include "smemlint/symbolic/launch.h"

#include <memory>

namespace smemlint::symbolic {

/// A launch with a value for each of its unknowns, and the block to run.
struct Scenario {
  std::shared_ptr<const Launch> launch; ///< Never null; the same for all scenarios of a launch.
  std::vector<int64_t> values;          ///< By index into Launch::unknowns.
  Dim3 grid;
  Dim3 block;
  Dim3 cluster;
  Dim3 blockIndex = kOrigin;
  std::optional<uint64_t> dynamicBytes; ///< Unset where nothing is known of it.
  std::optional<uint64_t> optInBytes;   ///< UINT64_MAX if it is set to an unknown value.
  bool gridAssumed = false;             ///< These three: chosen here, not fixed by the code.
  bool blockAssumed = false;
  bool bytesAssumed = false;
  /// The block shape is a guess: no launch ties it to the arguments or to the dynamic size.
  bool blockInferred = false;
  /// Opaque unknowns that are a side of a block with rows, such as a warp size from a table. A
  /// kernel is written for one such shape, so faults are only sought under the one that fits best.
  std::vector<uint32_t> guessedSides;
  std::vector<uint32_t> keyUnknowns; ///< Those that the block and the bytes rest on.
};

} // namespace smemlint::symbolic
