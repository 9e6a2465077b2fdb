#include "smemlint/search/progress.h"

#include <algorithm>

namespace smemlint::search {

using program::Block;

namespace {

constexpr uint32_t kTripsWanted = 2;

} // namespace

Progress::Progress(const Graph &graph, const LoopShapes &shapes)
    : graph_(graph), program_(graph.program), shapes_(shapes), coverage_(program_),
      refuted_(program_.blocks.size()), unrefuted_(program_.blocks.size()) {}

bool Progress::add(const Coverage &run) {
  bool grew = false;
  const auto join = [&](std::vector<uint8_t> &into, const std::vector<uint8_t> &from) {
    for (size_t index = 0; index < into.size(); ++index) {
      grew |= (from[index] & ~into[index] & ~(kSplit | kSplitAtOnce)) != 0;
      into[index] |= from[index];
    }
  };
  join(coverage_.blocks, run.blocks);
  join(coverage_.instructions, run.instructions);
  for (size_t loop = 0; loop < run.trips.size(); ++loop) {
    grew |= coverage_.trips[loop] < kTripsWanted && run.trips[loop] > coverage_.trips[loop];
    coverage_.trips[loop] = std::max(coverage_.trips[loop], run.trips[loop]);
  }
  return grew;
}

bool Progress::isOpen(uint32_t branch, bool side) const {
  const uint8_t state = coverage_.blocks[branch];
  return (state & (kOpen | kOnPlacement)) != 0 && (state & sideBit(side)) == 0;
}

void Progress::collectUnreached(uint32_t start, std::vector<bool> &seen,
                                std::set<uint32_t> &work) const {
  for (std::vector<uint32_t> pending{start}; !pending.empty();) {
    const uint32_t index = pending.back();
    pending.pop_back();
    if (seen[index] || (coverage_.blocks[index] & kVisited) != 0) {
      continue;
    }
    seen[index] = true;
    const Block &block = program_.blocks[index];
    for (uint32_t id = block.begin; id < block.end; ++id) {
      const program::Instruction &instruction = program_.instructions[id];
      if (graph_.touchesShared(instruction) || instruction.op == program::Op::Barrier ||
          instruction.has(program::kMaySync)) {
        work.insert(id);
      }
    }
    std::ranges::copy(successors(block), std::back_inserter(pending));
  }
}

bool Progress::mayRepeatLoop(uint32_t branch, bool side) const {
  const Block &block = program_.blocks[branch];
  return block.loop != kNone && shapes_.loops[block.loop].writesShared &&
         coverage_.trips[block.loop] < kTripsWanted && (coverage_.blocks[branch] & kOpen) != 0 &&
         graph_.inLoop(side ? block.target : block.otherwise, block.loop) &&
         !graph_.inLoop(side ? block.otherwise : block.target, block.loop);
}

bool Progress::isWorthTaking(uint32_t branch, bool side) const {
  return mayRepeatLoop(branch, side) || leadsToUnreached(branch, side);
}

bool Progress::leadsToUnreached(uint32_t branch, bool side) const {
  return isOpen(branch, side) && !unreachedBehind(branch, side).empty();
}

bool Progress::hasSideWorthTaking(uint8_t state) const {
  for (uint32_t index = 0; index < program_.blocks.size(); ++index) {
    for (const bool side : {true, false}) {
      if ((coverage_.blocks[index] & state) == state && !isImpossible(index, side) &&
          isWorthTaking(index, side)) {
        return true;
      }
    }
  }
  return false;
}

bool Progress::lacksSecondTrip() const {
  for (uint32_t index = 0; index < program_.blocks.size(); ++index) {
    const uint32_t loop = program_.blocks[index].loop;
    if (loop != kNone && shapes_.loops[loop].hasBlockBarrier &&
        (mayRepeatLoop(index, true) || mayRepeatLoop(index, false))) {
      return true;
    }
  }
  return false;
}

std::vector<uint32_t> Progress::branchesThatMayEndLoops() const {
  std::vector<uint32_t> branches;
  for (auto index = static_cast<uint32_t>(program_.blocks.size()); index-- > 0;) {
    if ((coverage_.blocks[index] & kOnData) == 0 ||
        graph_.side(index, true).sharedWrites == graph_.side(index, false).sharedWrites) {
      continue;
    }
    uint32_t loop = program_.blocks[index].loop;
    while (loop != kNone &&
           (coverage_.trips[loop] >= kTripsWanted || !shapes_.loops[loop].hasBlockBarrier)) {
      loop = program_.loops[loop].parent;
    }
    if (loop != kNone) {
      branches.push_back(index);
    }
  }
  return branches;
}

std::set<uint32_t> Progress::unresolved() const {
  uint64_t touched = 0;
  for (uint32_t id = 0; id < coverage_.instructions.size(); ++id) {
    if ((coverage_.instructions[id] & (kDropped | kResolved)) != 0) {
      touched |= graph_.reads(program_.instructions[id]).shared |
                 graph_.writes(program_.instructions[id]).shared;
    }
  }
  std::set<uint32_t> result;
  for (uint32_t id = 0; id < coverage_.instructions.size(); ++id) {
    const Instruction &instruction = program_.instructions[id];
    const uint8_t state = coverage_.instructions[id] & (kExecuted | kDropped | kResolved);
    // A pointer that may lead into an array never did, and nor did any other.
    const bool accesses =
        instruction.op == Op::Load || instruction.op == Op::Store || instruction.op == Op::Atomic;
    const Roots roots =
        accesses && state == kExecuted ? graph_.rootsOf(instruction.operands[0]) : Roots{};
    if ((state & ~kExecuted) == kDropped || (roots.shared != 0 && (roots.shared & touched) == 0)) {
      result.insert(id);
    }
  }
  return result;
}

std::set<uint32_t> Progress::unreachedBehind(uint32_t branch, bool side) const {
  const Block &block = program_.blocks[branch];
  std::vector<bool> seen(program_.blocks.size());
  std::set<uint32_t> work;
  collectUnreached(side ? block.target : block.otherwise, seen, work);
  return work;
}

std::vector<std::pair<uint32_t, bool>> Progress::obstacles() const {
  std::vector<std::pair<uint32_t, bool>> found;
  for (uint32_t index = 0; index < program_.blocks.size(); ++index) {
    for (const bool side : {true, false}) {
      if (!isImpossible(index, side) && leadsToUnreached(index, side)) {
        found.emplace_back(index, side);
      }
    }
  }
  return found;
}

} // namespace smemlint::search
