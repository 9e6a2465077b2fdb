#include "kernel/inliner.h"

#include "kernel/annotate.h"
#include "kernel/calls.h"
#include "kernel/intrinsics/expand.h"
#include "kernel/passes.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace smemlint::kernel {
namespace {

using namespace llvm;

/// Inlining can turn a function pointer into a known callee, which takes another round.
constexpr int kMaxRounds = 8;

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
  return InlineFunction(call, info, false, nullptr, /*InsertLifetime=*/false).isSuccess();
}

} // namespace

bool Inliner::flatten(Function &function) {
  if (progress_.try_emplace(&function).second) {
    annotate(function, sources_);
    expandAndSimplify(function);
    const State state = inlineCalls(function) ? State::Flat : State::TooLarge;
    progress_[&function] = {state, function.getInstructionCount()};
  }
  return progress_[&function].state != State::TooLarge;
}

bool Inliner::inlineCalls(Function &function) {
  for (int round = 0; round < kMaxRounds; ++round) {
    const SmallVector<CallInst *, 32> calls = callsWithBodies(function);
    if (calls.empty()) {
      break;
    }
    size_t size = function.getInstructionCount();
    for (CallInst *call : calls) {
      const bool fits = flatten(*call->getCalledFunction());
      size += progress_[call->getCalledFunction()].instructions;
      if (!fits || size > kMaxInstructions) {
        return false;
      }
    }
    // From the last call back, so that splitting a block moves each instruction once at most.
    for (CallInst *call : reverse(calls)) {
      const bool recursive = progress_[call->getCalledFunction()].state == State::InProgress;
      if (recursive || !inlineCall(*call)) {
        summariseCall(*call);
      }
    }
    expandAndSimplify(function);
  }
  return true;
}

} // namespace smemlint::kernel
