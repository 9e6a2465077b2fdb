#include "lower/annotate.h"

#include "lower/alignment.h"
#include "lower/markers.h"
#include "lower/op_call.h"
#include "lower/sites.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace smemlint::lower {
namespace {

using namespace llvm;

void dropAssumptions(llvm::Instruction &instruction) {
  instruction.dropDbgRecords();
  instruction.dropPoisonGeneratingAnnotations();
  instruction.setMetadata(LLVMContext::MD_noundef, nullptr);
  if (isa<FPMathOperator>(instruction)) {
    instruction.copyFastMathFlags(FastMathFlags());
  }
}

/// Sanitizer checks continue on their first successor.
void dropSanitizerCheck(llvm::Instruction &instruction) {
  auto *branch = dyn_cast<BranchInst>(&instruction);
  if (branch != nullptr && branch->isConditional() &&
      branch->hasMetadata(LLVMContext::MD_nosanitize) &&
      isa<UnreachableInst>(branch->getSuccessor(1)->getTerminator())) {
    branch->setCondition(ConstantInt::getTrue(branch->getContext()));
  }
}

/// The extent of the array that `step` subscripts, or 0. An array of one element is commonly a
/// flexible member, so it has no extent either.
uint64_t subscriptedExtent(const GEPOperator &step) {
  const auto *array = dyn_cast<ArrayType>(step.getSourceElementType());
  if (array == nullptr || step.getNumIndices() != 2 || array->getNumElements() < 2) {
    return 0;
  }
  const auto *first = dyn_cast<ConstantInt>(step.getOperand(1));
  return first != nullptr && first->isZero() ? array->getNumElements() : 0;
}

bool mayLeaveItsArray(const GEPOperator &step) {
  const uint64_t extent = subscriptedExtent(step);
  if (extent == 0 || !mayBeShared(&step)) {
    return false;
  }
  const auto *index = dyn_cast<ConstantInt>(step.getOperand(2));
  return index == nullptr || index->getValue().uge(extent);
}

void markSubscripts(llvm::Instruction &instruction) {
  // A constant subscript of a variable is a constant expression, which no marker can follow.
  for (Use &operand : instruction.operands()) {
    auto *constant = dyn_cast<ConstantExpr>(operand);
    if (constant != nullptr && isa<GEPOperator>(constant) && !isa<PHINode>(instruction) &&
        mayLeaveItsArray(*cast<GEPOperator>(constant))) {
      llvm::Instruction *element = constant->getAsInstruction();
      element->insertBefore(instruction.getIterator());
      element->setDebugLoc(instruction.getDebugLoc());
      operand = element;
      markSubscripts(*element);
    }
  }
  auto *element = dyn_cast<GetElementPtrInst>(&instruction);
  if (element != nullptr && mayLeaveItsArray(*cast<GEPOperator>(element))) {
    markSubscript(*element);
  }
}

/// Whether `element` is used for more than further subscripts and the accesses at their end.
bool becomesAPointer(const llvm::Instruction &element) {
  return any_of(element.users(), [&](const User *user) {
    const auto *step = dyn_cast<GetElementPtrInst>(user);
    if (step == nullptr) {
      return getLoadStorePointerOperand(user) != &element && !isa<MemIntrinsic>(user);
    }
    const auto *first = dyn_cast<ConstantInt>(step->getOperand(1));
    return first == nullptr || !first->isZero() || becomesAPointer(*step);
  });
}

using MemberUses = SmallVector<std::pair<GetElementPtrInst *, StringRef>, 4>;

/// Removes the annotations of member arrays. Returns the uses that let one decay, with its name.
MemberUses takeMemberAnnotations(Function &function) {
  MemberUses uses;
  for (llvm::Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *note = dyn_cast<IntrinsicInst>(&instruction);
    StringRef name;
    if (note == nullptr || note->getIntrinsicID() != Intrinsic::ptr_annotation ||
        !getConstantStringInfo(note->getArgOperand(1), name) ||
        !name.consume_front(kMemberAnnotation)) {
      continue;
    }
    for (User *user : note->users()) {
      auto *element = dyn_cast<GetElementPtrInst>(user);
      if (element != nullptr && element->getSourceElementType()->isArrayTy() &&
          becomesAPointer(*element)) {
        uses.emplace_back(element, name);
      }
    }
    note->replaceAllUsesWith(note->getArgOperand(0));
    note->eraseFromParent();
  }
  return uses;
}

const DIType *withoutSugar(const DIType *type) {
  while (const auto *derived = dyn_cast_or_null<DIDerivedType>(type)) {
    if (derived->getTag() == dwarf::DW_TAG_pointer_type ||
        derived->getTag() == dwarf::DW_TAG_reference_type) {
      break;
    }
    type = derived->getBaseType();
  }
  return type;
}

bool takesArray(const DIType *parameter) {
  const auto *type = dyn_cast_or_null<DIDerivedType>(withoutSugar(parameter));
  if (type == nullptr || type->isArtificial()) {
    return false;
  }
  const DIType *target = withoutSugar(type->getBaseType());
  return type->getTag() == dwarf::DW_TAG_pointer_type ||
         (target != nullptr && target->getTag() == dwarf::DW_TAG_array_type);
}

void markArrayArguments(CallInst &call, const DISubprogram &callee) {
  if (callee.getType() == nullptr) {
    return;
  }
  const auto types = callee.getType()->getTypeArray(); // The result's comes first.
  const unsigned hidden = call.hasStructRetAttr() ? 1 : 0;
  if (types.size() + hidden != call.arg_size() + 1) {
    return;
  }
  for (unsigned index = hidden; index < call.arg_size(); ++index) {
    const Value *argument = call.getArgOperand(index);
    if (argument->getType()->isPointerTy() && takesArray(types[index - hidden + 1]) &&
        mayBeShared(argument)) {
      markArgument(call, index);
    }
  }
}

void emitBefore(llvm::Instruction &instruction, Op op) {
  IRBuilder<> builder(&instruction);
  emitOp(builder, {op}, builder.getVoidTy(), {});
}

void markCall(CallInst &call, SourceIndex &sources) {
  const Function *function = call.getCalledFunction();
  const DISubprogram *callee = function != nullptr ? function->getSubprogram() : nullptr;
  if (SourceIndex::isCollective(callee)) {
    if (sources.mayCallCollectives(call.getFunction()->getSubprogram())) {
      emitBefore(call, Op::CollectiveBegin);
    }
  } else if (!sources.isLibrary(callee)) {
    markArrayArguments(call, *callee);
  }
}

/// In a macro, other jumps share the location of the `return`.
bool looksLikeReturn(const llvm::Instruction &exit) {
  const auto *jump = dyn_cast<BranchInst>(&exit);
  if (jump == nullptr || jump->isConditional()) {
    return isa<ReturnInst>(exit);
  }
  // Where destructors run first, Clang notes in a local where to go after them.
  const auto *note = dyn_cast_or_null<StoreInst>(exit.getPrevNode());
  return isa<ReturnInst>(jump->getSuccessor(0)->getTerminator()) ||
         (note != nullptr && isa<ConstantInt>(note->getValueOperand()) &&
          isa<AllocaInst>(note->getPointerOperand()));
}

bool onlyReturnsAfter(const CallInst &call) {
  constexpr unsigned kLongestWay = 32;
  const llvm::Instruction *next = call.getNextNode();
  for (unsigned steps = 0; steps < kLongestWay; ++steps) {
    const auto *jump = dyn_cast<BranchInst>(next);
    if (jump != nullptr && jump->isUnconditional()) {
      next = &jump->getSuccessor(0)->front();
    } else if (next->isLifetimeStartOrEnd()) {
      next = next->getNextNode();
    } else {
      break;
    }
  }
  return isa<ReturnInst>(next);
}

/// A kernel, or the body of kernels: a function that they call last and nothing else calls.
bool endsItsThread(const Function &function) {
  const auto isKernel = [](const Function &one) {
    return one.getCallingConv() == CallingConv::PTX_Kernel;
  };
  return isKernel(function) || all_of(function.users(), [&](const User *user) {
           const auto *call = dyn_cast<CallInst>(user);
           return call != nullptr && call->getCalledFunction() == &function &&
                  isKernel(*call->getFunction()) && onlyReturnsAfter(*call);
         });
}

void markReturns(Function &function, SourceIndex &sources) {
  for (BasicBlock &block : function) {
    llvm::Instruction &exit = *block.getTerminator();
    if (exit.getDebugLoc() && looksLikeReturn(exit) &&
        sources.facts().kernelReturns.contains(sources.locate(*exit.getDebugLoc()))) {
      emitBefore(exit, Op::KernelReturn);
    }
  }
}

/// Clang places an assignment at its operator. A reader looks for `tile[i]`, where it begins.
void placeAtItsAddress(llvm::Instruction &access) {
  const Value *pointer = getLoadStorePointerOperand(&access);
  while (const auto *step = dyn_cast_or_null<GetElementPtrInst>(pointer)) {
    const DebugLoc &here = access.getDebugLoc();
    const DebugLoc &there = step->getDebugLoc();
    if (here && there && there.getLine() == here.getLine() && there.getCol() < here.getCol()) {
      access.setDebugLoc(there);
    }
    pointer = step->getPointerOperand();
  }
}

} // namespace

void annotate(Function &function, SourceIndex &sources) {
  const MemberUses members = takeMemberAnnotations(function);
  for (Argument &argument : function.args()) {
    argument.removeAttr(Attribute::NoAlias);
  }
  for (llvm::Instruction &instruction : instructions(function)) {
    dropAssumptions(instruction);
    dropSanitizerCheck(instruction);
    alignAsItsType(instruction);
    placeAtItsAddress(instruction);
  }
  if (endsItsThread(function)) {
    markReturns(function, sources);
  }
  if (function.getSubprogram() != nullptr && sources.isLibrary(function.getSubprogram())) {
    return;
  }
  for (const auto &[element, name] : members) {
    markMember(*element, name);
  }
  for (llvm::Instruction &instruction : make_early_inc_range(instructions(function))) {
    markSubscripts(instruction);
    if (auto *call = dyn_cast<CallInst>(&instruction)) {
      markCall(*call, sources);
    }
  }
}

} // namespace smemlint::lower
