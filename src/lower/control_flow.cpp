#include "lower/control_flow.h"

#include "lower/passes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <map>

namespace smemlint::lower {
namespace {

using namespace llvm;

/// Makes the edges from `from` to `target`, however many, one edge from `to`.
void moveEdge(BasicBlock *target, BasicBlock *from, BasicBlock *to) {
  for (PHINode &phi : target->phis()) {
    Value *value = phi.getIncomingValueForBlock(from);
    phi.removeIncomingValueIf([&](unsigned index) { return phi.getIncomingBlock(index) == from; },
                              /*DeletePHIIfEmpty=*/false);
    phi.addIncoming(value, to);
  }
}

/// Tests once for each destination, so that cases which share their code stay together.
void lowerSwitch(SwitchInst &choice) {
  BasicBlock *origin = choice.getParent();
  BasicBlock *fallback = choice.getDefaultDest();
  IRBuilder<> builder(&choice);
  MapVector<BasicBlock *, Value *> conditions;
  for (const auto &option : choice.cases()) {
    if (option.getCaseSuccessor() != fallback) {
      Value *matches = builder.CreateICmpEQ(choice.getCondition(), option.getCaseValue());
      Value *&condition = conditions[option.getCaseSuccessor()];
      condition = condition != nullptr ? builder.CreateOr(condition, matches) : matches;
    }
  }
  choice.eraseFromParent();
  builder.SetInsertPoint(origin);
  for (const auto &[target, condition] : conditions) {
    BasicBlock *test = builder.GetInsertBlock();
    BasicBlock *next =
        BasicBlock::Create(origin->getContext(), "", origin->getParent(), test->getNextNode());
    builder.CreateCondBr(condition, target, next);
    moveEdge(target, origin, test);
    builder.SetInsertPoint(next);
  }
  builder.CreateBr(fallback);
  moveEdge(fallback, origin, builder.GetInsertBlock());
}

struct SourceRange {
  const DILocation *begin = nullptr;
  const DILocation *end = nullptr;
};

/// Clang notes on each back edge where the loop statement begins and ends.
SourceRange rangeOf(const BasicBlock &header, ArrayRef<BasicBlock *> latches) {
  SourceRange range;
  for (const BasicBlock *latch : latches) {
    const MDNode *note = latch->getTerminator()->getMetadata(LLVMContext::MD_loop);
    if (note == nullptr || range.begin != nullptr) {
      continue;
    }
    for (const MDOperand &operand : note->operands()) {
      if (const auto *location = dyn_cast_or_null<DILocation>(operand.get())) {
        (range.begin == nullptr ? range.begin : range.end) = location;
      }
    }
  }
  if (range.begin == nullptr) {
    range.begin = header.getTerminator()->getDebugLoc().get();
  }
  return range;
}

class Orderer {
public:
  explicit Orderer(Function &function) : dominators_(function), loops_(dominators_) {
    for (llvm::Loop *loop : loops_.getLoopsInPreorder()) {
      normalise(*loop);
    }
    dominators_.recalculate(function);
    loops_.releaseMemory();
    loops_.analyze(dominators_);
    for (BasicBlock &block : function) {
      const uint32_t position = nodes_.size();
      nodes_[&block] = {position, pred_size(&block) - (loops_.isLoopHeader(&block) ? 1 : 0)};
    }
    place(&function.getEntryBlock(), kNone);
    placeReady(nullptr, kNone);
  }

  Layout take() { return std::move(layout_); }

private:
  struct Node {
    uint32_t position = 0;
    unsigned unplacedPredecessors = 0; ///< Leaving out the latch.
  };

  void normalise(llvm::Loop &loop) {
    BasicBlock *header = loop.getHeader();
    SmallVector<BasicBlock *, 4> latches;
    SmallVector<BasicBlock *, 4> entries;
    for (BasicBlock *predecessor : predecessors(header)) {
      (dominators_.dominates(header, predecessor) ? latches : entries).push_back(predecessor);
    }
    ranges_[header] = rangeOf(*header, latches);
    for (const auto &edges : {latches, entries}) {
      if (edges.size() > 1 || edges.front()->getSingleSuccessor() == nullptr) {
        SplitBlockPredecessors(header, edges, "", &dominators_);
      }
    }
  }

  void place(BasicBlock *block, uint32_t loopIndex) {
    layout_.blocks.push_back(block);
    layout_.innermostLoops.push_back(loopIndex);
    for (BasicBlock *successor : successors(block)) {
      const llvm::Loop *loop = loops_.getLoopFor(successor);
      const bool isHeader = loop != nullptr && loop->getHeader() == successor;
      Node &node = nodes_[successor];
      if ((!isHeader || !loop->contains(block)) && --node.unplacedPredecessors == 0) {
        ready_[isHeader ? loop->getParentLoop() : loop].emplace(node.position, successor);
      }
    }
  }

  /// Places the rest of `loop`, in source order where there is a choice.
  void placeReady(const llvm::Loop *loop, uint32_t loopIndex) {
    auto &ready = ready_[loop];
    while (!ready.empty()) {
      BasicBlock *block = ready.extract(ready.begin()).mapped();
      if (loops_.isLoopHeader(block)) {
        placeLoop(block, loopIndex);
      } else {
        place(block, loopIndex);
      }
    }
  }

  void placeLoop(BasicBlock *header, uint32_t parent) {
    const uint32_t index = layout_.loops.size();
    const SourceRange range = ranges_.lookup(header);
    layout_.loops.push_back(
        {static_cast<uint32_t>(layout_.blocks.size()), 0, parent, range.begin, range.end});
    place(header, index);
    placeReady(loops_.getLoopFor(header), index);
    layout_.loops[index].latch = layout_.blocks.size() - 1;
  }

  DominatorTree dominators_;
  LoopInfo loops_;
  DenseMap<const BasicBlock *, SourceRange> ranges_;
  DenseMap<const BasicBlock *, Node> nodes_;
  std::map<const llvm::Loop *, std::map<uint32_t, BasicBlock *>> ready_;
  Layout layout_;
};

} // namespace

Layout layOut(Function &function) {
  for (BasicBlock &block : function) {
    if (auto *choice = dyn_cast<SwitchInst>(block.getTerminator())) {
      lowerSwitch(*choice);
    }
  }
  makeReducible(function);
  return Orderer(function).take();
}

} // namespace smemlint::lower
