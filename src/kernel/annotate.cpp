#include "kernel/annotate.h"

#include "kernel/markers.h"
#include "kernel/op_call.h"
#include "kernel/sites.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace smemlint::kernel {
namespace {

using namespace llvm;

constexpr uint64_t kWidestAccess = 16;

void dropAssumptions(llvm::Instruction &instruction) {
  instruction.dropDbgRecords();
  instruction.dropPoisonGeneratingAnnotations();
  instruction.setMetadata(LLVMContext::MD_noundef, nullptr);
  if (isa<FPMathOperator>(instruction)) {
    instruction.copyFastMathFlags(FastMathFlags());
  }
}

/// Sanitizer checks continue on their first successor.
void dropSanitizerCheck(BranchInst &branch) {
  if (branch.isConditional() && branch.hasMetadata(LLVMContext::MD_nosanitize) &&
      isa<UnreachableInst>(branch.getSuccessor(1)->getTerminator())) {
    branch.setCondition(ConstantInt::getTrue(branch.getContext()));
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

void markReturns(Function &kernel, SourceIndex &sources) {
  for (BasicBlock &block : kernel) {
    llvm::Instruction &exit = *block.getTerminator();
    if (exit.getDebugLoc() && looksLikeReturn(exit) &&
        sources.options().kernelReturns.contains(sources.locate(*exit.getDebugLoc()))) {
      emitBefore(exit, Op::KernelReturn);
    }
  }
}

/// The most that an access of `bytes` can need.
Align naturalAlignment(uint64_t bytes) { return commonAlignment(Align(kWidestAccess), bytes); }

/// For `*(T *)&variable[i]` Clang trusts the variable's alignment, whereas nvcc trusts T's.
const GlobalVariable *variableBehind(const Value *pointer) {
  while (const auto *step = dyn_cast<GEPOperator>(pointer)) {
    const auto *record = dyn_cast<StructType>(step->getSourceElementType());
    if (record != nullptr && record->isPacked()) {
      return nullptr;
    }
    pointer = step->getPointerOperand();
  }
  return dyn_cast<GlobalVariable>(pointer->stripPointerCasts());
}

template <typename Access> void alignAsItsType(Access &access) {
  llvm::Type *type = getLoadStoreType(&access);
  if (type->isAggregateType()) {
    return;
  }
  const Align natural = naturalAlignment(access.getDataLayout().getTypeStoreSize(type));
  const bool declared = variableBehind(access.getPointerOperand()) != nullptr;
  access.setAlignment(declared ? natural : std::min(natural, access.getAlign()));
}

bool isReinterpretedVariable(const Value *pointer, uint64_t bytes, const DataLayout &layout) {
  const GlobalVariable *variable = variableBehind(pointer);
  if (variable == nullptr) {
    return false;
  }
  const auto *step = dyn_cast<GEPOperator>(pointer);
  llvm::Type *type = step != nullptr ? step->getResultElementType() : variable->getValueType();
  while (type->isArrayTy()) {
    type = type->getArrayElementType();
  }
  return layout.getTypeAllocSize(type) < bytes;
}

/// The copy of a struct does not name its type, but one of its two sides may show the alignment.
void alignAsItsType(MemTransferInst &copy) {
  const auto *length = dyn_cast<ConstantInt>(copy.getLength());
  if (length == nullptr) {
    return;
  }
  const uint64_t bytes = length->getZExtValue();
  const Align destination = std::min(copy.getDestAlign().valueOrOne(), naturalAlignment(bytes));
  const Align source = std::min(copy.getSourceAlign().valueOrOne(), naturalAlignment(bytes));
  const auto needed = [&](const Value *side, Align own) {
    const bool borrow = copy.hasMetadata(LLVMContext::MD_tbaa_struct) &&
                        isReinterpretedVariable(side, bytes, copy.getDataLayout());
    return borrow ? std::max(destination, source) : own;
  };
  copy.setDestAlignment(needed(copy.getRawDest(), destination));
  copy.setSourceAlignment(needed(copy.getRawSource(), source));
}

void restate(llvm::Instruction &instruction) {
  dropAssumptions(instruction);
  if (auto *load = dyn_cast<LoadInst>(&instruction)) {
    alignAsItsType(*load);
  } else if (auto *store = dyn_cast<StoreInst>(&instruction)) {
    alignAsItsType(*store);
  } else if (auto *copy = dyn_cast<MemCpyInst>(&instruction)) {
    alignAsItsType(*cast<MemTransferInst>(copy));
  } else if (auto *branch = dyn_cast<BranchInst>(&instruction)) {
    dropSanitizerCheck(*branch);
  }
}

} // namespace

void annotate(Function &function, SourceIndex &sources) {
  for (Argument &argument : function.args()) {
    argument.removeAttr(Attribute::NoAlias);
  }
  for (llvm::Instruction &instruction : instructions(function)) {
    restate(instruction);
  }
  if (function.getCallingConv() == CallingConv::PTX_Kernel) {
    markReturns(function, sources);
  }
  if (function.getSubprogram() != nullptr && sources.isLibrary(function.getSubprogram())) {
    return;
  }
  for (llvm::Instruction &instruction : make_early_inc_range(instructions(function))) {
    markSubscripts(instruction);
    if (auto *call = dyn_cast<CallInst>(&instruction)) {
      markCall(*call, sources);
    }
  }
}

} // namespace smemlint::kernel
