#pragma once

#include "search/scenario/block_probe.h"
#include "smemlint/program/targets.h"

#include <array>
#include <map>
#include <set>

namespace smemlint::search {

/// What a kernel's own code says about the blocks that it was written for.
class BlockShapes {
public:
  explicit BlockShapes(const program::Program &program);

  /// One or two shapes, the likeliest first.
  const std::vector<Dim3> &plausible();
  /// The usual shapes of at least two warps, smallest first, among which a better guess may be.
  [[nodiscard]] std::vector<Dim3> usual() const;
  /// The likeliest with one row, though the kernel reads more axes.
  std::vector<Dim3> singleRows();
  /// Whether `block` overruns more arrays or fails more assertions than the likeliest shape.
  bool misfits(Dim3 block);
  [[nodiscard]] uint32_t maxThreads() const;
  /// Whether the kernel reads that coordinate of `blockIdx`.
  [[nodiscard]] bool readsBlockIndex(unsigned axis) const { return readsBlock_[axis]; }

private:
  const Fit &fit(Dim3 block);
  [[nodiscard]] std::vector<Dim3> candidates() const;
  double merit(Dim3 block);

  const program::Program &program_;
  std::array<bool, 3> readsThread_{};
  std::array<bool, 3> readsBlock_{};
  std::vector<uint32_t> templateArguments_;
  std::vector<uint32_t> extents_; ///< Of arrays, and constants that `blockDim` is compared with.
  std::set<uint64_t> subscripts_; ///< The extents of all dimensions of arrays.
  std::map<Dim3, Fit> fits_;
  std::vector<Dim3> plausible_;
};

} // namespace smemlint::search
