#pragma once

#include "smemlint/execute/events.h"
#include "smemlint/execute/value.h"

#include <algorithm>
#include <span>

namespace smemlint::execute {

using Threads = std::span<const ThreadId>;

inline constexpr uint32_t kWarpGroupSize = 4 * kWarpSize;

inline uint32_t laneBit(ThreadId thread) { return 1U << (thread % kWarpSize); }

inline uint32_t laneBits(Threads lanes) {
  uint32_t mask = 0;
  for (const ThreadId lane : lanes) {
    mask |= laneBit(lane);
  }
  return mask;
}

inline std::array<uint32_t, 3> unflatten(uint32_t index, const Dim3 &shape) {
  return {index % shape.x, index / shape.x % shape.y, index / shape.x / shape.y};
}

/// Numbers the threads of a cluster so that each warp starts at a multiple of 32.
struct Geometry {
  Geometry(Dim3 block, Dim3 cluster)
      : block(block), blockThreads(block.volume()),
        rankStride((blockThreads + kWarpSize - 1) / kWarpSize * kWarpSize),
        ranks(cluster.volume()) {}

  [[nodiscard]] uint32_t size() const { return rankStride * ranks; }
  [[nodiscard]] uint32_t rankOf(ThreadId thread) const {
    return ranks == 1 ? 0 : thread / rankStride;
  }
  [[nodiscard]] Thread describe(ThreadId thread) const {
    const auto [x, y, z] = unflatten(thread % rankStride, block);
    return {{x, y, z}, rankOf(thread)};
  }

  Dim3 block;
  uint32_t blockThreads;
  uint32_t rankStride; ///< Thread numbers per block: whole warps.
  uint32_t ranks;
};

/// Cuts ascending threads where a warp ends.
inline std::vector<Threads> warpsOf(Threads threads) {
  std::vector<Threads> warps;
  for (Threads rest = threads; !rest.empty();) {
    const auto end = std::ranges::lower_bound(rest, (rest.front() / kWarpSize + 1) * kWarpSize);
    warps.emplace_back(rest.begin(), end);
    rest = {end, rest.end()};
  }
  return warps;
}

} // namespace smemlint::execute
