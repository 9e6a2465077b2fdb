#pragma once

#include "smemlint/execute/run.h"
#include "smemlint/symbolic/condition.h"

namespace smemlint::search {

using namespace execute;

/// The least that gives a loop a first, a middle and a last trip.
constexpr int64_t kSmallSize = 3;

/// Which way a run sends branches on data that has no value yet.
enum class Policy : uint8_t {
  Toward,    ///< To the side that touches shared memory.
  Away,      ///< To the other side.
  Alternate, ///< One way, then the other, all threads together.
  Mixed,     ///< Each thread its own way.
  Untaken,   ///< To a side that no run has taken.
};

/// The inputs of one run: those that are given, and how to choose the rest.
struct Plan {
  enum class Purpose : uint8_t {
    Generic,
    Small,
    Solved,        ///< To reach code that no run has.
    Trial,         ///< To learn what a fault depends on. It counts for no coverage.
    Counterexample ///< The prover's.
  };
  symbolic::Scenario scenario;
  Recording given;
  Purpose purpose = Purpose::Generic;
  Policy policy = Policy::Toward;
  /// The size of the integer arguments that are not given; by default three blocks' worth.
  std::optional<uint64_t> scale;
  std::optional<uint64_t> dataScale; ///< The same for loaded integers that threads share.
  uint32_t dataTrips = 3;            ///< Of a loop that nothing but data ends.
  uint32_t contraryBranch = kNone;   ///< It goes the other way than the policy says.
  uint32_t boundedSite = kNone;      ///< The source is known to bound the loaded index there.
  bool manyTiles = false;            ///< See Chooser.
  bool warpsApart = false;
  bool patient = false;         ///< A loop may use up the whole budget before it is shortened.
  bool distinctIndexes = false; ///< The indexes that threads load differ, as in a permutation.
  bool misaligned = false;
  bool unboundedData = false; ///< It has counts or lengths in memory that nothing bounds.

  [[nodiscard]] uint64_t argumentScale() const {
    return scale.value_or(3 * std::max<uint64_t>(std::bit_ceil(scenario.block.volume()), 128));
  }
};

/// A run, with the sightings that nothing excuses.
struct Outcome {
  Plan plan;
  RunResult result;
  std::vector<symbolic::Input> inputs; ///< Those that the run can have depended on.
  bool choseData = false;
  bool sawTileCount = false;
  bool readUnwritten = false; ///< At a fixed address, whether or not the value is used.

  [[nodiscard]] bool trapped() const { return result.end == RunResult::End::Trapped; }
};

int64_t valueOf(const Plan &plan, const symbolic::Input &input);
/// The plan with another value for one input; nothing if the host's guards or CUDA refuse that.
std::optional<Plan> withValue(const Plan &plan, const symbolic::Input &input, int64_t value,
                              uint32_t mostThreads);
/// The plan on the largest device, if its grid is then larger: each block of a persistent kernel
/// has less to do there.
std::optional<Plan> onLargestDevice(const Plan &plan, uint32_t mostThreads);
/// The plan with the same work for far fewer blocks, if the host can choose such a grid: each block
/// of a persistent kernel then takes several tiles.
std::optional<Plan> withFewerBlocks(const Plan &plan, uint32_t mostThreads);
/// Computes the grid, the block and the bytes from the scenario's values. Returns whether the
/// host's guards and CUDA's limits on shapes allow them.
bool reevaluate(symbolic::Scenario &scenario, uint32_t mostThreads);

} // namespace smemlint::search
