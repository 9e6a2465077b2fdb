#pragma once

#include "smemlint/program/program.h"

namespace llvm {
class BasicBlock;
class DILocation;
class Function;
} // namespace llvm

namespace smemlint::lower {

using namespace program;

/// A function's blocks and loops in the order and shape that a Program has them.
struct Layout {
  struct LoopRange {
    uint32_t header = 0;
    uint32_t latch = 0;
    uint32_t parent = kNone;
    const llvm::DILocation *begin = nullptr;
    const llvm::DILocation *end = nullptr;
  };
  std::vector<llvm::BasicBlock *> blocks;
  std::vector<uint32_t> innermostLoops; ///< For each block.
  std::vector<LoopRange> loops;
};

/// Leaves only two-way branches, and loops with one entry and a latch that only jumps back.
Layout layOut(llvm::Function &function);

/// Sets Block::join.
void findJoins(Program &program);

} // namespace smemlint::lower
