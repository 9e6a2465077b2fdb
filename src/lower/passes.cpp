#include "lower/passes.h"

#include "lower/markers.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/FixIrreducible.h>
#include <llvm/Transforms/Utils/Local.h>

namespace smemlint::lower {
namespace {

using namespace llvm;

constexpr int kMaxRounds = 16;

/// Returns whether the pass changed anything.
template <typename Pass> bool runPass(Pass pass, Function &function) {
  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return DominatorTreeAnalysis(); });
  analyses.registerPass([] { return AssumptionAnalysis(); });
  analyses.registerPass([] { return TargetIRAnalysis(); });
  analyses.registerPass([] { return CycleAnalysis(); });
  analyses.registerPass([] { return LoopAnalysis(); });
  return !pass.run(function, analyses).areAllPreserved();
}

bool promoteLocals(Function &function) {
  return any_of(function.getEntryBlock(), IsaPred<AllocaInst>) &&
         runPass(SROAPass(SROAOptions::ModifyCFG), function);
}

Value *simplerValue(llvm::Instruction &instruction, const SimplifyQuery &query) {
  if (isMarker(instruction)) {
    return isSpentMarker(cast<CallInst>(instruction)) ? instruction.getOperand(0) : nullptr;
  }
  return simplifyInstruction(&instruction, query);
}

bool foldValues(Function &function) {
  const SimplifyQuery query = SimplifyQuery(function.getDataLayout()).getWithoutUndef();
  bool changed = false;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function)) {
    for (llvm::Instruction &instruction : *block) {
      Value *simpler = instruction.use_empty() ? nullptr : simplerValue(instruction, query);
      if (simpler != nullptr && simpler != &instruction) {
        instruction.replaceAllUsesWith(simpler);
        changed = true;
      }
    }
  }
  return changed;
}

bool isDead(llvm::Instruction &instruction) {
  const auto *load = dyn_cast<LoadInst>(&instruction);
  return isInstructionTriviallyDead(&instruction) &&
         (load == nullptr || !mayBeShared(load->getPointerOperand()));
}

void dropDeadValues(Function &function) {
  for (BasicBlock *block : post_order(&function)) {
    for (llvm::Instruction &instruction : make_early_inc_range(reverse(*block))) {
      if (isDead(instruction)) {
        instruction.eraseFromParent();
      }
    }
  }
}

bool foldBranches(Function &function) {
  bool changed = false;
  for (BasicBlock &block : function) {
    changed |= ConstantFoldTerminator(&block);
  }
  changed |= EliminateUnreachableBlocks(function);
  for (BasicBlock &block : make_early_inc_range(function)) {
    MergeBlockIntoPredecessor(&block);
  }
  return changed;
}

} // namespace

void simplify(Function &function) {
  foldBranches(function);
  bool changed = true;
  for (int round = 0; changed && round < kMaxRounds; ++round) {
    promoteLocals(function);
    changed = foldValues(function);
    changed |= foldBranches(function);
    dropDeadValues(function);
  }
}

void makeReducible(Function &function) { runPass(FixIrreduciblePass(), function); }

} // namespace smemlint::lower
