#include "fortran/host/runtime.h"

#include "fortran/cudafor.h"
#include "fortran/ir_tools.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>

namespace smemlint::fortran {
namespace {

using namespace llvm;
using Origin = symbolic::Unknown::Origin;

constexpr StringLiteral kOutside = "smemlint.outside"; // (source) -> address
/// Larger variables hold data, not the sizes of launches.
constexpr uint64_t kLargestFollowed = 1024;

bool isInCudafor(StringRef name) {
  return name.starts_with("cuda") &&
         Regex(" " + Regex::escape(name) + "(,|$)", Regex::IgnoreCase | Regex::Newline)
             .match(kCudafor);
}

/// Such a call cannot name the program's variables: it changes only what it is handed.
bool isRuntime(StringRef name) {
  return name.contains('.') || name.starts_with("_Fortran") || name == "malloc" || name == "free";
}

} // namespace

RuntimeModel::RuntimeModel(Function &function, const Symbols &symbols)
    : function_(function), symbols_(symbols) {}

void RuntimeModel::apply() {
  const std::vector<CallInst *> calls = callsIn(function_);
  shadowGlobals();
  for (CallInst *call : calls) {
    model(*call);
  }
}

void RuntimeModel::listOutside(std::map<const Value *, Outside> &outside) const {
  for (const CallInst *call : callsIn(function_)) {
    if (calleeOf(*call) == kOutside) {
      outside[call] = sources_[cast<ConstantInt>(call->getArgOperand(0))->getZExtValue()];
    }
  }
}

void RuntimeModel::shadowGlobals() {
  for (GlobalVariable &global : function_.getParent()->globals()) {
    if (global.isConstant() || symbols_.exposedVariables.contains(global.getName().str()) ||
        global.getDataLayout().getTypeAllocSize(global.getValueType()) > kLargestFollowed) {
      continue;
    }
    if (AllocaInst *local = localise(global, function_)) {
      shadows_.push_back({local, &global});
      IRBuilder<> builder(local->getParent(), std::next(local->getIterator()));
      if (function_.hasFnAttribute(kMainProgram) && global.hasInitializer()) {
        builder.CreateStore(global.getInitializer(), local);
      } else {
        overwrite(builder, local, Origin::Opaque);
      }
    }
  }
}

void RuntimeModel::model(CallInst &call) {
  static const Regex kReadsScalar("^_FortranAioInput(Integer|Real|Logical)");
  static const Regex kNoEffect("^_FortranA(ioOutput|Initialize$|Destroy$)");
  IRBuilder<> builder(&call);
  StringRef name = calleeOf(call);
  if (kReadsScalar.match(name)) {
    overwrite(builder, call.getArgOperand(1), Origin::Input);
    eraseCall(call, builder.getTrue());
  } else if (kNoEffect.match(name)) {
    eraseCall(call, builder.getTrue());
  } else if (name == marker::kOverwrite) {
    overwrite(builder, call.getArgOperand(0), Origin::Opaque);
    eraseCall(call);
  } else if (name == "_FortranAAllocatableSetBounds") {
    setBounds(call);
  } else if (name == marker::kAllocate || name == "_FortranAAllocatableAllocate") {
    builder.CreateStore(fromOutside(builder, {"an element"}), call.getArgOperand(0));
    eraseCall(call);
  } else if (name == marker::kDeallocate || name == "_FortranAAllocatableDeallocate") {
    builder.CreateStore(ConstantPointerNull::get(builder.getPtrTy()), call.getArgOperand(0));
    eraseCall(call);
  } else if (name.consume_front("_QP") && isInCudafor(name)) {
    modelCuda(call, name);
  } else if (!isRuntime(name) && !call.onlyReadsMemory()) {
    builder.SetInsertPoint(call.getNextNode());
    for (const Shadow &shadow : shadows_) {
      // No other procedure can name a variable of the main program, unless it is contained in it.
      if (!shadow.global->getName().starts_with("_QFE") || name.starts_with("_QFP")) {
        overwrite(builder, shadow.local, Origin::Opaque);
      }
    }
  }
}

/// CUDA's functions return their results through their first argument.
void RuntimeModel::modelCuda(CallInst &call, StringRef name) {
  IRBuilder<> builder(&call);
  if (!call.getType()->isIntegerTy()) {
    return;
  }
  if (name == "cudafuncsetattribute" && call.arg_size() == 3) {
    Type *word = builder.getInt32Ty();
    builder.CreateCall(function_.getParent()->getOrInsertFunction(kOptIn, builder.getVoidTy(),
                                                                  builder.getPtrTy(), word, word),
                       {call.getArgOperand(0), builder.CreateLoad(word, call.getArgOperand(1)),
                        builder.CreateLoad(word, call.getArgOperand(2))});
  } else {
    const unsigned results = std::min(name == "cudamemgetinfo" ? 2U : 1U, call.arg_size());
    for (unsigned index = 0; index < results; ++index) {
      overwrite(builder, call.getArgOperand(index), Origin::Opaque);
    }
  }
  eraseCall(call, builder.CreateLoad(call.getType(), fromOutside(builder, {name.str() + "()"})));
}

void RuntimeModel::setBounds(CallInst &call) {
  using namespace descriptor;
  const auto *axis = dyn_cast<ConstantInt>(call.getArgOperand(1));
  if (axis == nullptr) {
    return;
  }
  IRBuilder<> builder(&call);
  const auto set = [&](Field field, Value *value) {
    builder.CreateStore(
        value, builder.CreatePtrAdd(call.getArgOperand(0),
                                    builder.getInt64(offsetOf(field, axis->getZExtValue()))));
  };
  Value *lower = call.getArgOperand(2);
  Value *extent =
      builder.CreateSub(call.getArgOperand(3), builder.CreateSub(lower, builder.getInt64(1)));
  set(kLowerBound, lower);
  set(kExtent, builder.CreateBinaryIntrinsic(Intrinsic::smax, extent, builder.getInt64(0)));
  set(kStride, loadInteger(builder, fromOutside(builder, {"a stride"}), 0));
  eraseCall(call);
}

/// From `address` to the end of its variable; where that is not in sight, it escapes instead.
void RuntimeModel::overwrite(IRBuilderBase &builder, Value *address, Origin origin) {
  if (!address->getType()->isPointerTy()) {
    return;
  }
  const DataLayout &layout = function_.getDataLayout();
  APInt offset(64, 0);
  auto *local =
      dyn_cast<AllocaInst>(address->stripAndAccumulateConstantOffsets(layout, offset, true));
  const uint64_t bytes =
      local != nullptr ? local->getAllocationSize(layout).value_or(TypeSize::getZero()) : 0;
  // Through a descriptor, it is the array's elements that change.
  const auto *fields = local != nullptr ? dyn_cast<StructType>(local->getAllocatedType()) : nullptr;
  const bool isShadow = is_contained(map_range(shadows_, std::mem_fn(&Shadow::local)), local);
  const bool isDescriptor = fields != nullptr && fields->isLiteral() && !isShadow;
  if (bytes > kLargestFollowed || offset.uge(bytes) || isDescriptor) {
    builder.CreateCall(function_.getParent()->getOrInsertFunction(
                           marker::kOverwrite, builder.getVoidTy(), address->getType()),
                       address);
    return;
  }
  Outside source = describe(*local);
  // What follows the first part may be as it was, which is not the same as any input.
  source.origin = local->getAllocatedType()->isAggregateType() ? Origin::Opaque : origin;
  builder.CreateMemCpy(address, Align(1),
                       builder.CreatePtrAdd(fromOutside(builder, source), builder.getInt(offset)),
                       Align(1), bytes - offset.getZExtValue());
}

Value *RuntimeModel::fromOutside(IRBuilderBase &builder, Outside source) {
  sources_.push_back(std::move(source));
  CallInst *address = builder.CreateCall(function_.getParent()->getOrInsertFunction(
                                             kOutside, builder.getPtrTy(), builder.getInt64Ty()),
                                         builder.getInt64(sources_.size() - 1));
  address->setOnlyAccessesInaccessibleMemory();
  address->addRetAttr(Attribute::NoAlias);
  address->addRetAttr(Attribute::NonNull);
  return address;
}

Outside RuntimeModel::describe(AllocaInst &local) const {
  const DIVariable *variable = variableAt(local);
  const auto shadow = std::ranges::find(shadows_, &local, &Shadow::local);
  if (shadow != shadows_.end()) {
    SmallVector<DIGlobalVariableExpression *, 1> notes;
    shadow->global->getDebugInfo(notes);
    variable = notes.empty() ? nullptr : notes.front()->getVariable();
  }
  return variable != nullptr ? Outside{variable->getName().str(), variable->getType()}
                             : Outside{"a value"};
}

} // namespace smemlint::fortran
