#include "lower/alignment.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

namespace smemlint::lower {
namespace {

using namespace llvm;

constexpr uint64_t kWidestAccess = 16;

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

template <typename Access> void alignAccess(Access &access) {
  Type *type = getLoadStoreType(&access);
  if (type->isAggregateType()) {
    return;
  }
  const Align natural = naturalAlignment(access.getDataLayout().getTypeStoreSize(type));
  const bool declared = variableBehind(access.getPointerOperand()) != nullptr;
  access.setAlignment(declared ? natural : std::min(natural, access.getAlign()));
}

/// Whether `bytes` at `pointer` span several elements of a variable, which takes a cast.
bool isReinterpretedVariable(const Value *pointer, uint64_t bytes, const DataLayout &layout) {
  const GlobalVariable *variable = variableBehind(pointer);
  if (variable == nullptr) {
    return false;
  }
  const auto isSmaller = [&](Type *type) {
    while (type->isArrayTy()) {
      type = type->getArrayElementType();
    }
    return type->isSized() && layout.getTypeAllocSize(type) < bytes;
  };
  const auto *step = dyn_cast<GetElementPtrInst>(pointer);
  return isSmaller(variable->getValueType()) ||
         (step != nullptr && isSmaller(step->getResultElementType()));
}

/// The least alignment among the structs of this size that the file casts to. Debug information
/// keeps the target of every explicit cast.
Align alignmentOfCasts(const Module &module, uint64_t bytes) {
  MaybeAlign least;
  for (const DICompileUnit *unit : module.debug_compile_units()) {
    for (const DIScope *target : unit->getRetainedTypes()) {
      while (const auto *derived = dyn_cast_or_null<DIDerivedType>(target)) {
        target = derived->getBaseType();
      }
      const auto *record = dyn_cast_or_null<DICompositeType>(target);
      if (record != nullptr && record->getSizeInBits() == 8 * bytes &&
          record->getTag() != dwarf::DW_TAG_array_type) {
        const Align own = assumeAligned(record->getAlignInBytes());
        least = std::min(least.value_or(own), own);
      }
    }
  }
  return least.valueOrOne();
}

/// The copy of a struct does not name its type, so a side that went through a cast takes the
/// alignment from the other side, or from the casts.
void alignCopy(MemCpyInst &copy) {
  const auto *length = dyn_cast<ConstantInt>(copy.getLength());
  if (length == nullptr) {
    return;
  }
  const uint64_t bytes = length->getZExtValue();
  const Align destination = copy.getDestAlign().valueOrOne();
  const Align source = copy.getSourceAlign().valueOrOne();
  const bool copiesStruct = copy.hasMetadata(LLVMContext::MD_tbaa_struct); // Not `memcpy` itself.
  const auto needed = [&](const Value *side, Align alignment) {
    if (copiesStruct && isReinterpretedVariable(side, bytes, copy.getDataLayout())) {
      alignment = std::max({destination, source, alignmentOfCasts(*copy.getModule(), bytes)});
    }
    return std::min(alignment, naturalAlignment(bytes));
  };
  copy.setDestAlignment(needed(copy.getRawDest(), destination));
  copy.setSourceAlignment(needed(copy.getRawSource(), source));
}

} // namespace

void alignAsItsType(Instruction &instruction) {
  if (auto *load = dyn_cast<LoadInst>(&instruction)) {
    alignAccess(*load);
  } else if (auto *store = dyn_cast<StoreInst>(&instruction)) {
    alignAccess(*store);
  } else if (auto *copy = dyn_cast<MemCpyInst>(&instruction)) {
    alignCopy(*copy);
  }
}

} // namespace smemlint::lower
