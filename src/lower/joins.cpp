#include "lower/control_flow.h"

namespace smemlint::lower {
namespace {

/// Finds post-dominators in one backward sweep. With each back edge replaced by edges to its loop's
/// exits, every edge leads to a later block.
class PostDominators {
public:
  explicit PostDominators(const Program &program)
      : program_(program), end_(program.blocks.size()), next_(end_, kOnlyTraps) {
    for (uint32_t block = end_; block-- > 0;) {
      next_[block] = find(block);
    }
  }

  [[nodiscard]] uint32_t of(uint32_t block) const {
    return next_[block] == end_ ? kNone : next_[block];
  }

private:
  static constexpr uint32_t kOnlyTraps = kNone;

  /// The first block on all paths from both `found` and `successor`.
  [[nodiscard]] uint32_t meet(uint32_t found, uint32_t successor) const {
    if (successor == kNone || next_[successor] == kOnlyTraps) {
      return found;
    }
    while (found != kOnlyTraps && found != successor) {
      uint32_t &earlier = found < successor ? found : successor;
      earlier = next_[earlier];
    }
    return successor;
  }

  [[nodiscard]] uint32_t afterLoop(const Loop &loop) const {
    uint32_t found = kOnlyTraps;
    for (uint32_t block = loop.header; block < loop.latch; ++block) {
      for (const uint32_t exit :
           {program_.blocks[block].target, program_.blocks[block].otherwise}) {
        found = exit > loop.latch ? meet(found, exit) : found;
      }
    }
    return found == kOnlyTraps ? end_ : found;
  }

  [[nodiscard]] uint32_t find(uint32_t index) const {
    const Block &block = program_.blocks[index];
    if (block.exit == Block::Exit::Return) {
      return end_;
    }
    if (block.loop != kNone && program_.loops[block.loop].latch == index) {
      return afterLoop(program_.loops[block.loop]);
    }
    return meet(meet(kOnlyTraps, block.target), block.otherwise);
  }

  const Program &program_;
  uint32_t end_; ///< Stands for the end of the kernel.
  std::vector<uint32_t> next_;
};

} // namespace

void findJoins(Program &program) {
  const PostDominators postDominators(program);
  for (uint32_t index = 0; index < program.blocks.size(); ++index) {
    if (program.blocks[index].exit == Block::Exit::Branch) {
      program.blocks[index].join = postDominators.of(index);
    }
  }
}

} // namespace smemlint::lower
