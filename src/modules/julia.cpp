#include "modules/julia.h"

#include "smemlint/modules/foreign_ir.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace smemlint::modules::julia {
namespace {

using namespace llvm;

constexpr StringLiteral kCheck = "smemlint.inBounds";

StringRef calleeOf(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  return call != nullptr ? call->getCalledOperand()->getName() : "";
}

bool isBookkeeping(const Instruction &instruction) {
  static constexpr StringRef kPrefixes[] = {"julia.get_pgcstack", "julia.safepoint",
                                            "julia.write_barrier", "julia.gpu.state_getter",
                                            "llvm.julia.gc_preserve_"};
  const auto *fence = dyn_cast<FenceInst>(&instruction);
  return (fence != nullptr && fence->getSyncScopeID() == SyncScope::SingleThread) ||
         any_of(kPrefixes, [&](StringRef name) { return calleeOf(instruction).starts_with(name); });
}

void dropBookkeeping(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (!isBookkeeping(instruction)) {
      continue;
    }
    if (!instruction.use_empty()) {
      instruction.replaceAllUsesWith(Constant::getNullValue(instruction.getType()));
    }
    instruction.eraseFromParent();
  }
}

bool throwsBoundsError(const Instruction &instruction) {
  return calleeOf(instruction).contains("boundserror") ||
         calleeOf(instruction).contains("bounds_error");
}

/// Whether `place` is `outer`, or lies in a call that was inlined there.
bool isWithin(const DILocation *place, const DILocation *outer) {
  while (place != nullptr && place != outer) {
    place = place->getInlinedAt();
  }
  return place != nullptr;
}

/// The branch that alone leads to `failure`, if it has a place in the source.
BranchInst *testBefore(BasicBlock &failure) {
  BasicBlock *before = failure.getSinglePredecessor();
  auto *test = before != nullptr ? dyn_cast<BranchInst>(before->getTerminator()) : nullptr;
  return test != nullptr && test->isConditional() && test->getDebugLoc() ? test : nullptr;
}

/// A dynamic array tests the launch's size, which smemlint does itself.
bool testsDynamicSize(const BranchInst &test) {
  return test.getDebugLoc()->getScope()->getSubprogram()->getName().starts_with(
      "CuDynamicSharedArray");
}

/// Makes `test` avoid `failure`, and returns the condition under which it did.
Value *bypass(IRBuilderBase &builder, BranchInst &test, const BasicBlock &failure) {
  const bool failsIfTrue = test.getSuccessor(0) == &failure;
  Value *passes = failsIfTrue ? builder.CreateNot(test.getCondition()) : test.getCondition();
  test.setCondition(builder.getInt1(!failsIfTrue));
  return passes;
}

void detachCheck(BasicBlock &failure, std::vector<const DILocation *> &alwaysWrong) {
  const auto thrown = find_if(failure, throwsBoundsError);
  const DILocation *place = thrown != failure.end() ? thrown->getDebugLoc().get() : nullptr;
  BranchInst *test = testBefore(failure);
  IRBuilder<> builder(test != nullptr ? test : failure.getTerminator());
  if (test != nullptr && testsDynamicSize(*test)) {
    bypass(builder, *test, failure);
  } else if (test != nullptr && isWithin(place, test->getDebugLoc().get())) {
    builder.CreateCall(
        failure.getModule()->getOrInsertFunction(kCheck, builder.getVoidTy(), builder.getInt1Ty()),
        bypass(builder, *test, failure));
  } else if (place != nullptr) {
    alwaysWrong.push_back(place);
  }
}

/// What reports an exception has no bearing on shared memory.
void emptyFailure(BasicBlock &failure) {
  for (Instruction &instruction : failure) {
    const auto *call = dyn_cast<CallInst>(&instruction);
    if (call != nullptr && (call->doesNotReturn() || throwsBoundsError(*call) ||
                            calleeOf(*call).starts_with("gpu_report_exception"))) {
      changeToUnreachable(&instruction);
      return;
    }
  }
}

/// The operand with the address of the first access to memory after `check`, if it is certain to
/// follow. Checks that may throw for other reasons, such as a conversion, are passed over.
Use *guardedAddress(Instruction &check) {
  SmallPtrSet<BasicBlock *, 8> seen;
  for (Instruction *next = check.getNextNode(); next != nullptr;) {
    if (isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(next)) {
      Use &address = next->getOperandUse(isa<StoreInst>(next) ? 1 : 0);
      if (!isa<AllocaInst>(getUnderlyingObject(address))) {
        return &address;
      }
    }
    if (!next->isTerminator()) {
      next = calleeOf(*next) == kCheck ? nullptr : next->getNextNode();
      continue;
    }
    const auto onward = to_vector(make_filter_range(successors(next), [](BasicBlock *block) {
      return !isa<UnreachableInst>(block->getFirstNonPHIIt());
    }));
    next = onward.size() == 1 && seen.insert(onward[0]).second ? &onward[0]->front() : nullptr;
  }
  return nullptr;
}

struct Bound {
  Value *index = nullptr;
  uint64_t extent = 0;
};

/// The tests `index < extent` and `index + 1 <= extent`, with a constant extent, that all hold if
/// `passes` does.
void collectBounds(Value *passes, SmallVectorImpl<Bound> &bounds) {
  using namespace PatternMatch;
  Value *first = nullptr;
  Value *second = nullptr;
  uint64_t extent = 0;
  CmpPredicate relation;
  if (match(passes, m_ICmp(relation, m_Value(first), m_ConstantInt(extent)))) {
    const bool fromOne = relation == ICmpInst::ICMP_SLE;
    if ((fromOne || relation == ICmpInst::ICMP_ULT) && isUInt<24>(extent) &&
        first->getType()->isIntegerTy(64)) {
      IRBuilder<> builder(cast<Instruction>(passes));
      bounds.push_back({fromOne ? builder.CreateSub(first, builder.getInt64(1)) : first, extent});
    }
  } else if (match(passes, m_And(m_Value(first), m_Value(second)))) {
    collectBounds(second, bounds);
    collectBounds(first, bounds);
  } else if (isa<ZExtInst, TruncInst>(passes)) {
    collectBounds(cast<CastInst>(passes)->getOperand(0), bounds);
  }
}

/// Leaves the address as it is, but reaches it through a subscript for each bound.
void attachBounds(Use &address, ArrayRef<Bound> bounds) {
  auto &access = *cast<Instruction>(address.getUser());
  IRBuilder<> builder(&access);
  Type *array = isa<LoadInst>(access)
                    ? access.getType()
                    : access.getOperand(isa<StoreInst>(access) ? 0 : 1)->getType();
  Value *offset = builder.getInt64(0);
  for (const Bound &bound : reverse(bounds)) {
    Value *stride = builder.getInt64(access.getDataLayout().getTypeAllocSize(array));
    offset = builder.CreateSub(offset, builder.CreateMul(bound.index, stride));
    array = ArrayType::get(array, bound.extent);
  }
  address = subscript(builder, array, builder.CreatePtrAdd(address, offset),
                      to_vector(map_range(bounds, std::mem_fn(&Bound::index))));
}

/// Whether a bound says no more than that the access lies inside its variable.
bool coversVariable(const Use &address, ArrayRef<Bound> bounds) {
  const auto *step = dyn_cast<GetElementPtrInst>(address);
  const auto *variable =
      step != nullptr ? dyn_cast<GlobalVariable>(step->getPointerOperand()) : nullptr;
  return variable != nullptr && bounds.size() == 1 &&
         step->getDataLayout().getTypeAllocSize(variable->getValueType()) ==
             bounds[0].extent *
                 step->getDataLayout().getTypeAllocSize(step->getSourceElementType());
}

} // namespace

std::vector<const DILocation *> detachBoundsChecks(Module &module) {
  std::vector<const DILocation *> alwaysWrong;
  for (Function &function : module) {
    if (function.isDeclaration()) {
      continue;
    }
    dropBookkeeping(function);
    for (BasicBlock &block : function) {
      ConstantFoldTerminator(&block);
    }
    EliminateUnreachableBlocks(function);
    for (BasicBlock &block : function) {
      if (isa<UnreachableInst>(block.getTerminator())) {
        detachCheck(block, alwaysWrong);
        emptyFailure(block);
      }
    }
    for (BasicBlock &block : function) {
      ConstantFoldTerminator(&block);
    }
    EliminateUnreachableBlocks(function);
  }
  return alwaysWrong;
}

void attachBoundsChecks(Function &kernel) {
  for (Instruction &check : make_early_inc_range(instructions(kernel))) {
    if (calleeOf(check) != kCheck) {
      continue;
    }
    Use *address = guardedAddress(check);
    if (address != nullptr && (*address)->getType()->getPointerAddressSpace() != kSharedSpace) {
      IRBuilder<>(&check).CreateAssumption(check.getOperand(0));
    } else if (address != nullptr) {
      SmallVector<Bound, 2> bounds;
      collectBounds(check.getOperand(0), bounds);
      if (!bounds.empty() && !coversVariable(*address, bounds)) {
        attachBounds(*address, bounds);
      }
    }
    check.eraseFromParent();
  }
}

} // namespace smemlint::modules::julia
