#pragma once

#include "smemlint/execute/path.h"
#include "smemlint/execute/shortcuts.h"
#include "smemlint/execute/sighting.h"
#include "smemlint/program/slice.h"
#include "smemlint/symbolic/scenario.h"

#include <set>

namespace smemlint::execute {

/// A step is one instruction of one thread.
struct RunSetup {
  symbolic::Scenario scenario;
  uint64_t steps = 120'000'000;
  uint64_t loopSteps = 12'000'000; ///< What one loop may cost before its trips are skipped.
  /// If not empty, warps run apart, and of those that can move the first in this list does.
  std::vector<uint32_t> warpOrder;
  uint32_t misalignment = 0; ///< Of all pointer arguments, in bytes.
  bool warpAccesses = false;
};

struct RunResult {
  enum class End : uint8_t { Finished, Trapped, OutOfSteps };
  explicit RunResult(const Program &program) : coverage(program) {}

  End end = End::Finished;
  std::vector<Sighting> sightings;
  Coverage coverage;
  std::set<Shortcut> shortcuts;
  std::vector<ArgumentValue> arguments;
  std::vector<LoadedValue> data;
  Path path;
  uint64_t steps = 0;
  uint16_t taints = 0; ///< Of all that branches, addresses and barriers depended on.

  /// Whether every run with this block and these bytes does just what this one did.
  [[nodiscard]] bool isExact() const {
    return end == End::Finished && taints == 0 && shortcuts.empty();
  }
};

/// Runs one block, or one cluster.
RunResult runBlock(const Graph &graph, const LoopShapes &shapes, const Slice &slice,
                   const RunSetup &setup, Oracle &oracle);

/// The answers that make a run of the same slice and setup repeat this one.
Recording record(const RunResult &result);

} // namespace smemlint::execute
