#include "lower/markers.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include <set>

namespace smemlint::lower {
namespace {

using namespace llvm;

constexpr StringLiteral kSubscript = "smemlint.subscript"; // (pointer, index, extent, elementBytes)
constexpr StringLiteral kArgument = "smemlint.argument";   // (pointer)

constexpr StringLiteral kMember = "smemlint.member"; // (pointer, elements, elementBytes)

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

/// Goes back from `pointer` as far as `passes` each value on the way.
PointerHistory followBack(const Value *pointer, function_ref<bool(const Value &)> passes) {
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
    if (const Value *parent = passes(*value) ? parentOf(value) : nullptr) {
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

void markMember(GetElementPtrInst &element, StringRef name) {
  llvm::Type *scalar = element.getSourceElementType();
  uint64_t elements = 1;
  for (; scalar->isArrayTy(); scalar = scalar->getArrayElementType()) {
    elements *= scalar->getArrayNumElements();
  }
  const uint64_t bytes = element.getDataLayout().getTypeAllocSize(scalar);
  if (elements < 2 || bytes == 0) {
    return;
  }
  IntegerType *size = llvm::Type::getInt64Ty(element.getContext());
  CallInst *marker = createMarker(kMember,
                                  {element.getPointerOperand(), ConstantInt::get(size, elements),
                                   ConstantInt::get(size, bytes)},
                                  element);
  marker->addFnAttr(Attribute::get(element.getContext(), kMember, name));
  marker->insertBefore(element.getIterator());
  element.setOperand(0, marker);
}

void markArgument(CallBase &call, unsigned index) {
  CallInst *marker = createMarker(kArgument, {call.getArgOperand(index)}, call);
  marker->insertBefore(call.getIterator());
  call.setArgOperand(index, marker);
}

bool isMarker(const Value &value) {
  return asMarker(&value, kSubscript) != nullptr || asMarker(&value, kArgument) != nullptr ||
         asMarker(&value, kMember) != nullptr;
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

std::optional<DecayedMember> decayedMemberOf(const Value *pointer, const DataLayout &layout) {
  std::set<uint64_t> strides;
  const PointerHistory history = followBack(pointer, [&](const Value &value) {
    if (const auto *step = dyn_cast<GEPOperator>(&value);
        step != nullptr && step->hasIndices() && !staysInsideItsBase(*step)) {
      strides.insert(layout.getTypeAllocSize(step->getSourceElementType()));
    }
    return asMarker(&value, kMember) == nullptr;
  });
  const CallInst *marker = history.root != nullptr ? asMarker(history.root, kMember) : nullptr;
  if (marker == nullptr || strides != std::set{constantArgument(*marker, 2)}) {
    return std::nullopt;
  }
  return DecayedMember{marker, marker->getFnAttr(kMember).getValueAsString().str(),
                       constantArgument(*marker, 1), constantArgument(*marker, 2),
                       history.handovers};
}

PointerHistory historyOf(const Value *pointer) {
  return followBack(pointer, [](const Value &) { return true; });
}

} // namespace smemlint::lower
