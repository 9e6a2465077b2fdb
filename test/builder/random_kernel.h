#pragma once

#include "builder.h"

#include <random>

namespace smemlint::execute::test {

inline constexpr uint32_t kThreads = 64;
inline constexpr uint32_t kCells = 128;
/// Stands for the kernel's argument, in place of a number.
inline constexpr uint32_t kArgument = UINT32_MAX;

struct Statement {
  enum class Kind : uint8_t {
    Load,
    Store,
    Fill,
    AtomicAdd,
    AtomicExchange,
    Shuffle, ///< These four bring lanes together, but order no memory.
    Vote,
    Match,
    WarpReduce,
    SyncHalfWarp,
    SyncWarp,
    BarrierPerWarp,
    NamedBarrier,
    CountingBarrier,
    Barrier,
  };
  Kind kind = Kind::Load;
  uint32_t belowThread = kThreads; ///< Of an access; or kArgument.
  // The cell is (thread * scale + trip * drift + shift) % cells, which may pass the array's end.
  uint32_t scale = 1;
  uint32_t drift = 0;
  uint32_t shift = 0;
  uint32_t cells = kCells;

  [[nodiscard]] bool accesses() const { return kind <= Kind::AtomicExchange; }
  /// How many neighbouring threads wait for each other here.
  [[nodiscard]] uint32_t meeting() const {
    return kind < Kind::SyncHalfWarp      ? 1
           : kind == Kind::SyncHalfWarp   ? 16
           : kind <= Kind::BarrierPerWarp ? 32
                                          : kThreads;
  }
};

/// A loop over one shared array, for a block of kThreads.
struct RandomKernel {
  std::vector<Statement> body;
  uint32_t trips = 1; ///< Or kArgument.
};

RandomKernel generate(std::mt19937 &random, bool usesArgument);
Builder build(const RandomKernel &kernel);

} // namespace smemlint::execute::test
