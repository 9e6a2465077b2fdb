#include "lower/inliner.h"

#include "lower/annotate.h"
#include "lower/calls.h"
#include "lower/indirect_calls.h"
#include "lower/intrinsics/expand.h"
#include "lower/passes.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace smemlint::lower {
namespace {

using namespace llvm;

/// Inlining can make a function pointer or the arguments of a recursion known, which takes another
/// round.
constexpr int kMaxRounds = 40;
/// How many instructions one function may gain by unfolding recursion.
constexpr size_t kRecursionBudget = 4'000;
/// How many instructions a kernel may gain from the targets of its function pointers.
constexpr size_t kTargetBudget = 40'000;
/// How many such calls are followed inside each other.
constexpr int kTargetDepth = 3;
/// The attribute of a call that closes a cycle.
constexpr StringLiteral kRecursive = "smemlint.recursive";

SmallVector<CallInst *, 32> callsWithBodies(Function &function) {
  SmallVector<CallInst *, 32> calls;
  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<CallInst>(&instruction);
    if (call != nullptr && call->getCalledFunction() != nullptr &&
        !call->getCalledFunction()->isDeclaration()) {
      calls.push_back(call);
    }
  }
  return calls;
}

void expandAndSimplify(Function &function) {
  expandGpuOperations(function);
  expandGenericCalls(function);
  simplify(function);
}

bool inlineCall(CallInst &call) {
  InlineFunctionInfo info;
  return !call.getFunctionType()->isVarArg() &&
         InlineFunction(call, info, false, nullptr, /*InsertLifetime=*/false).isSuccess();
}

} // namespace

bool Inliner::flatten(Function &function) {
  if (progress_.try_emplace(&function).second) {
    annotate(function, sources_);
    expandAndSimplify(function);
    const bool isKernel = function.getCallingConv() == CallingConv::PTX_Kernel;
    const bool fits = inlineCalls(function) && (!isKernel || inlineIndirectCalls(function));
    const State state = fits ? State::Flat : State::TooLarge;
    progress_[&function] = {state, function.getInstructionCount()};
  }
  return progress_[&function].state != State::TooLarge;
}

/// A recursion is followed only on constant arguments, as in a `constexpr` logarithm.
bool Inliner::shouldInline(CallInst &call, size_t &recursionBudget) const {
  const Progress callee = progress_.lookup(call.getCalledFunction());
  if (callee.state == State::InProgress) {
    call.addFnAttr(Attribute::get(call.getContext(), kRecursive));
    return false;
  }
  if (!call.hasFnAttr(kRecursive)) {
    return true;
  }
  const bool unfolds = !call.arg_empty() && all_of(call.args(), IsaPred<ConstantInt>) &&
                       callee.instructions <= recursionBudget;
  recursionBudget -= unfolds ? callee.instructions : 0;
  return unfolds;
}

bool Inliner::inlineCalls(Function &function) {
  size_t recursionBudget = kRecursionBudget;
  for (int round = 0; round < kMaxRounds; ++round) {
    SmallVector<CallInst *, 32> calls;
    size_t size = function.getInstructionCount();
    for (CallInst *call : callsWithBodies(function)) {
      if (!flatten(*call->getCalledFunction())) {
        return false;
      }
      if (shouldInline(*call, recursionBudget)) {
        calls.push_back(call);
        size += progress_[call->getCalledFunction()].instructions;
      }
    }
    if (calls.empty() || size > kMaxInstructions) {
      return calls.empty();
    }
    // From the last call back, so that splitting a block moves each instruction once at most.
    for (CallInst *call : reverse(calls)) {
      if (!inlineCall(*call)) {
        summariseCall(*call);
      }
    }
    expandAndSimplify(function);
  }
  return true;
}

/// Only in the kernel is all known that can be known of a pointer.
bool Inliner::inlineIndirectCalls(Function &kernel) {
  size_t budget = kTargetBudget;
  const auto accepts = [&](Function &target) {
    if (!target.isDeclaration() && !flatten(target)) {
      return false;
    }
    const size_t size = progress_.lookup(&target).instructions;
    const bool fits = size <= budget;
    budget -= fits ? size : 0;
    return fits;
  };
  for (int depth = 0; depth < kTargetDepth && expandIndirectCalls(kernel, sources_, accepts);
       ++depth) {
    if (!inlineCalls(kernel)) {
      return false;
    }
  }
  return true;
}

} // namespace smemlint::lower
