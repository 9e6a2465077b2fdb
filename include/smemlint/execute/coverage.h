#pragma once

#include "smemlint/program/program.h"

#include <algorithm>

namespace smemlint::execute {

enum BranchCoverage : uint8_t {
  kTookTarget = 1U << 0U,
  kTookOtherwise = 1U << 1U,
  kVisited = 1U << 2U,
  kOpen = 1U << 3U, ///< Other inputs might send it the other way.
  kOnData = 1U << 4U,
  kSplit = 1U << 5U,       ///< It parted the threads.
  kSplitAtOnce = 1U << 6U, ///< It did so the first time that they came.
  kOnPlacement = 1U << 7U, ///< It tests where global memory lies.
};
enum AccessCoverage : uint8_t { kExecuted = 1U << 0U, kResolved = 1U << 1U, kDropped = 1U << 2U };

constexpr uint8_t sideBit(bool taken) { return taken ? kTookTarget : kTookOtherwise; }

struct Coverage {
  std::vector<uint8_t> blocks;
  std::vector<uint8_t> instructions;
  std::vector<uint32_t> trips; ///< By loop: the most back edges taken in a row.

  explicit Coverage(const program::Program &program)
      : blocks(program.blocks.size()), instructions(program.instructions.size()),
        trips(program.loops.size()) {}

  /// Whether a branch parts the threads of this run, and not those of the other.
  [[nodiscard]] bool splitsWhereNot(const Coverage &other) const {
    return !std::ranges::equal(blocks, other.blocks, [](uint8_t own, uint8_t others) {
      return (own & ~others & kSplit) == 0;
    });
  }
};

} // namespace smemlint::execute
