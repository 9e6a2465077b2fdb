#include "lower/markers.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

namespace smemlint::lower {
namespace {

using namespace llvm;

constexpr StringLiteral kSubscript = "smemlint.subscript"; // (pointer, index, extent, elementBytes)
constexpr StringLiteral kArgument = "smemlint.argument";   // (pointer)

const CallInst *asMarker(const Value *value, StringRef name) {
  const auto *call = dyn_cast<CallInst>(value);
  const auto *callee = call != nullptr ? dyn_cast<Function>(call->getCalledOperand()) : nullptr;
  return callee != nullptr && callee->getName() == name ? call : nullptr;
}

uint64_t constantArgument(const CallInst &call, unsigned index) {
  return cast<ConstantInt>(call.getArgOperand(index))->getZExtValue();
}

/// One step towards the root, or null.
const Value *parentOf(const Value *pointer) {
  if (isa<GEPOperator, AddrSpaceCastOperator>(pointer) || isMarker(*pointer)) {
    return cast<User>(pointer)->getOperand(0);
  }
  return nullptr;
}

bool staysInsideItsBase(const GEPOperator &step) {
  const auto *first = dyn_cast<ConstantInt>(step.getOperand(1));
  return first != nullptr && first->isZero();
}

/// Whether some use steps from an element to its neighbours, as the parts of a wide access do.
bool startsAFlatView(const CallInst &marker, uint64_t elementBytes, const DataLayout &layout) {
  return any_of(marker.users(), [&](const User *user) {
    const auto *step = dyn_cast<GEPOperator>(user);
    APInt distance(layout.getIndexTypeSizeInBits(marker.getType()), 0);
    return step != nullptr && step->getSourceElementType()->isIntegerTy(8) &&
           step->accumulateConstantOffset(layout, distance) && distance.uge(elementBytes);
  });
}

CallInst *createMarker(StringRef name, ArrayRef<Value *> operands, llvm::Instruction &origin) {
  SmallVector<llvm::Type *, 4> types;
  for (const Value *operand : operands) {
    types.push_back(operand->getType());
  }
  FunctionCallee callee = origin.getModule()->getOrInsertFunction(
      name, FunctionType::get(llvm::Type::getVoidTy(origin.getContext()), true));
  CallInst *marker = CallInst::Create(FunctionType::get(types.front(), types, false),
                                      callee.getCallee(), operands);
  marker->setDoesNotThrow();
  marker->setDoesNotAccessMemory();
  marker->addFnAttr(Attribute::WillReturn);
  marker->setDebugLoc(origin.getDebugLoc());
  return marker;
}

} // namespace

void markSubscript(GetElementPtrInst &element) {
  auto *array = cast<ArrayType>(element.getSourceElementType());
  IntegerType *size = llvm::Type::getInt64Ty(element.getContext());
  const uint64_t bytes = element.getDataLayout().getTypeAllocSize(array->getElementType());
  CallInst *marker =
      createMarker(kSubscript,
                   {&element, element.getOperand(2),
                    ConstantInt::get(size, array->getNumElements()), ConstantInt::get(size, bytes)},
                   element);
  marker->insertAfter(element.getIterator());
  element.replaceAllUsesWith(marker);
  marker->setArgOperand(0, &element);
}

void markArgument(CallBase &call, unsigned index) {
  CallInst *marker = createMarker(kArgument, {call.getArgOperand(index)}, call);
  marker->insertBefore(call.getIterator());
  call.setArgOperand(index, marker);
}

bool isMarker(const Value &value) {
  return asMarker(&value, kSubscript) != nullptr || asMarker(&value, kArgument) != nullptr;
}

bool isSpentMarker(const CallInst &marker) {
  if (asMarker(&marker, kSubscript) != nullptr) {
    const auto *index = dyn_cast<ConstantInt>(marker.getArgOperand(1));
    if (index != nullptr && index->getValue().ult(constantArgument(marker, 2))) {
      return true;
    }
  }
  return !mayBeShared(&marker);
}

const Value *rootOf(const Value *pointer) {
  while (const Value *parent = parentOf(pointer)) {
    pointer = parent;
  }
  return pointer;
}

bool mayBeShared(const Value *pointer) {
  const Value *root = rootOf(pointer);
  if (const auto *global = dyn_cast<GlobalValue>(root)) {
    return global->getAddressSpace() == kSharedAddressSpace;
  }
  if (const auto *argument = dyn_cast<Argument>(root)) {
    return !argument->hasByValAttr() &&
           argument->getParent()->getCallingConv() != CallingConv::PTX_Kernel;
  }
  return !isa<AllocaInst, ConstantPointerNull>(root);
}

SmallVector<MarkedSubscript, 2> subscriptsOf(const Value *pointer, uint64_t bytes,
                                             const DataLayout &layout) {
  SmallVector<MarkedSubscript, 2> found;
  int64_t offset = 0;
  for (; pointer != nullptr; pointer = parentOf(pointer)) {
    if (const auto *step = dyn_cast<GEPOperator>(pointer)) {
      APInt distance(layout.getIndexTypeSizeInBits(step->getType()), 0);
      if (step->accumulateConstantOffset(layout, distance)) {
        offset += distance.getSExtValue();
      } else if (!staysInsideItsBase(*step)) {
        break;
      }
    } else if (const CallInst *marker = asMarker(pointer, kSubscript)) {
      const uint64_t elementBytes = constantArgument(*marker, 3);
      if (offset < 0 || offset + bytes > elementBytes ||
          startsAFlatView(*marker, elementBytes, layout)) {
        break;
      }
      found.insert(found.begin(), {marker->getArgOperand(1), constantArgument(*marker, 2)});
      offset = 0;
      bytes = elementBytes;
    }
  }
  return found;
}

PointerHistory historyOf(const Value *pointer) {
  PointerHistory history;
  SmallPtrSet<const Value *, 16> seen;
  SmallVector<const Value *, 8> pending{pointer};
  while (!pending.empty()) {
    const Value *value = pending.pop_back_val();
    if (!seen.insert(value).second) {
      continue;
    }
    if (const CallInst *marker = asMarker(value, kArgument)) {
      history.handovers.push_back(marker);
    }
    if (const Value *parent = parentOf(value)) {
      pending.push_back(parent);
    } else if (const auto *phi = dyn_cast<PHINode>(value)) {
      pending.append(phi->value_op_begin(), phi->value_op_end());
    } else if (const auto *select = dyn_cast<SelectInst>(value)) {
      pending.append({select->getTrueValue(), select->getFalseValue()});
    } else if (history.root == nullptr) {
      history.root = value;
    } else {
      return {};
    }
  }
  return history;
}

} // namespace smemlint::lower
