#pragma once

#include "smemlint/program/carriers.h"
#include "smemlint/program/loop_shapes.h"

namespace smemlint::program {

/// How much of a program a run computes. Most runs need only the first level.
enum class Detail : uint8_t {
  Addresses,    ///< What reaches a shared address, a barrier, or a branch around one.
  StoredValues, ///< Also what is stored in shared memory.
  Everything,
};

/// The part of a program that a run executes.
struct Slice {
  /// With `carriers`, it also follows their loads to where unwritten values are used.
  Slice(const Graph &graph, const LoopShapes &shapes, Detail detail,
        const Carriers *carriers = nullptr);

  /// Saves building terms, but values that are equal only by algebra then seem to differ.
  void allowHashes(const Graph &graph, const Carriers *carriers = nullptr);

  struct BlockPart {
    std::vector<const Phi *> phis;
    std::vector<uint32_t> instructions;
    bool branchMatters = false; ///< If not, threads go straight to the branch's join.
  };

  Detail detail;
  std::vector<BlockPart> blocks;
  /// By instruction: whether the values that it loads or stores are wanted, or just its address.
  std::vector<bool> movesValues;
  /// By instruction: whether what it reads from unwritten cells is followed.
  std::vector<bool> followsUnwritten;
  /// By instruction: whether all that matters of its result is that it may come from such a cell.
  std::vector<bool> onlyCarries;
  /// By instruction: whether a hash may stand for the data that it yields. None does at first.
  std::vector<bool> hashes;
  Roots valuesRead; ///< The memory whose contents are wanted.

  /// Registers that live only within a stretch that no thread waits in share the first slots.
  std::vector<uint32_t> slotOf;
  uint32_t sharedSlots = 0;
  uint32_t slotCount = 0;
};

} // namespace smemlint::program
