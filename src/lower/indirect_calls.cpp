#include "lower/indirect_calls.h"

#include "lower/markers.h"
#include "lower/op_call.h"
#include "lower/sites.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace smemlint::lower {
namespace {

using namespace llvm;
using Functions = SmallSetVector<Function *, 8>;

constexpr size_t kMostTargets = 32;
/// The attribute of a call that is left over after its known targets.
constexpr StringLiteral kExpanded = "smemlint.expanded";

struct Targets {
  SmallVector<Function *, 8> functions;
  bool complete = false;
  /// Set if the pointer comes from outside the kernel: equal values here mean equal choices.
  Value *key = nullptr;
};

bool isVirtualTable(const GlobalVariable &global) {
  return global.getName().starts_with("_ZTV") && global.hasInitializer();
}

void addFunctionsIn(Constant &constant, Functions &functions) {
  if (auto *function = dyn_cast<Function>(constant.stripPointerCastsAndAliases())) {
    functions.insert(function);
  } else if (isa<ConstantAggregate>(constant)) {
    for (Value *element : constant.operand_values()) {
      addFunctionsIn(*cast<Constant>(element), functions);
    }
  }
}

/// Whether `pointer` is always one of a few functions, or an entry of a table that cannot change.
bool traceToConstants(Value *pointer, Functions &functions, SmallPtrSetImpl<Value *> &seen) {
  const auto trace = [&](Value *source) { return traceToConstants(source, functions, seen); };
  if (!seen.insert(pointer).second) {
    return true;
  }
  if (auto *constant = dyn_cast<Constant>(pointer)) {
    addFunctionsIn(*constant, functions);
    return true;
  }
  if (auto *phi = dyn_cast<PHINode>(pointer)) {
    return all_of(phi->incoming_values(), trace);
  }
  if (auto *select = dyn_cast<SelectInst>(pointer)) {
    return trace(select->getTrueValue()) && trace(select->getFalseValue());
  }
  const auto *load = dyn_cast<LoadInst>(pointer);
  const auto *table =
      load != nullptr ? dyn_cast<GlobalVariable>(rootOf(load->getPointerOperand())) : nullptr;
  return table != nullptr && table->isConstant() && table->hasDefinitiveInitializer() &&
         trace(const_cast<Constant *>(table->getInitializer()));
}

/// Whether a value is a parameter, or is loaded from memory that others have filled.
bool comesFromOutside(const Value *value) {
  const Value *root = rootOf(value);
  if (const auto *load = dyn_cast<LoadInst>(root)) {
    return comesFromOutside(load->getPointerOperand());
  }
  const auto *global = dyn_cast<GlobalVariable>(root);
  return isa<Argument>(root) ||
         (global != nullptr && !global->isConstant() && !mayBeShared(global));
}

struct VirtualCall {
  LoadInst *table = nullptr; ///< The load of the object's table.
  uint64_t slot = 0;
};

std::optional<VirtualCall> asVirtualCall(CallInst &call) {
  auto *entry = dyn_cast<LoadInst>(call.getCalledOperand());
  if (entry == nullptr) {
    return std::nullopt;
  }
  const DataLayout &layout = call.getDataLayout();
  APInt offset(layout.getIndexTypeSizeInBits(entry->getPointerOperandType()), 0);
  auto *table = dyn_cast<LoadInst>(
      entry->getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, true));
  const MDNode *kind = table != nullptr ? table->getMetadata(LLVMContext::MD_tbaa) : nullptr;
  if (kind == nullptr || !kind->isTBAAVtableAccess()) {
    return std::nullopt;
  }
  return VirtualCall{table, offset.getZExtValue() / layout.getPointerSize()};
}

/// One target for each class, so that the calls on one object agree on its class.
void addOverriders(Module &module, uint64_t slot, Targets &targets) {
  constexpr uint64_t kHeaderSlots = 2; // The offset to the top, and the type's description.
  for (GlobalVariable &global : module.globals()) {
    // With virtual bases the header is longer.
    targets.complete &= !global.getName().starts_with("_ZTT");
    if (!isVirtualTable(global)) {
      continue;
    }
    for (Value *table : global.getInitializer()->operand_values()) {
      Constant *entry = cast<Constant>(table)->getAggregateElement(kHeaderSlots + slot);
      if (auto *function = entry != nullptr
                               ? dyn_cast<Function>(entry->stripPointerCastsAndAliases())
                               : nullptr) {
        targets.functions.push_back(function);
      }
    }
  }
}

void addAddressTaken(Module &module, bool withMethods, Targets &targets) {
  Functions methods;
  for (GlobalVariable &global : module.globals()) {
    if (!withMethods && isVirtualTable(global)) {
      addFunctionsIn(*global.getInitializer(), methods);
    }
  }
  for (Function &function : module) {
    if (function.getCallingConv() != CallingConv::PTX_Kernel && !methods.contains(&function) &&
        function.hasAddressTaken(nullptr, false, true, /*IgnoreLLVMUsed=*/true)) {
      targets.functions.push_back(&function);
    }
  }
}

Targets findTargets(CallInst &call, bool moduleHoldsAll) {
  Value *pointer = call.getCalledOperand();
  const bool isOutside = comesFromOutside(pointer);
  Targets targets{.complete = moduleHoldsAll};
  Functions constants;
  if (SmallPtrSet<Value *, 8> seen; traceToConstants(pointer, constants, seen)) {
    targets = {{constants.begin(), constants.end()}, true};
  } else if (const std::optional<VirtualCall> method = asVirtualCall(call)) {
    // The constructor of a local object is in this module.
    targets.complete |= isa<AllocaInst>(rootOf(method->table->getPointerOperand()));
    targets.key = isOutside ? method->table : nullptr;
    addOverriders(*call.getModule(), method->slot, targets);
  } else {
    targets.key = isOutside ? pointer : nullptr;
    addAddressTaken(*call.getModule(), /*withMethods=*/!isOutside, targets);
  }
  erase_if(targets.functions, [&](const Function *function) {
    return function->getFunctionType() != call.getFunctionType() ||
           function->getName() == "__cxa_pure_virtual";
  });
  return targets;
}

/// Calls `target` if `condition` holds, and leaves `call` for the other case.
void splitOff(CallInst &call, Function &target, Value *condition) {
  llvm::Instruction *taken = nullptr;
  llvm::Instruction *otherwise = nullptr;
  SplitBlockAndInsertIfThenElse(condition, call.getIterator(), &taken, &otherwise);
  BasicBlock *join = call.getParent();
  auto *direct = cast<CallInst>(call.clone());
  direct->setCalledOperand(&target);
  direct->insertBefore(taken->getIterator());
  call.moveBefore(otherwise->getIterator());
  if (!call.getType()->isVoidTy()) {
    PHINode *result = PHINode::Create(call.getType(), 2, "", join->begin());
    call.replaceAllUsesWith(result);
    result->addIncoming(direct, direct->getParent());
    result->addIncoming(&call, call.getParent());
  }
}

void expand(CallInst &call, const Targets &targets) {
  IRBuilder<> builder(&call);
  const size_t choices = targets.functions.size() + (targets.complete ? 0 : 1);
  Value *choice = nullptr;
  if (targets.key != nullptr && choices > 1) {
    Value *any = emitOp(builder, {.op = Op::Opaque, .text = "the function pointed to"},
                        builder.getInt32Ty(), {targets.key});
    choice = builder.CreateURem(any, builder.getInt32(choices));
  }
  for (size_t index = 0; index + 1 < choices; ++index) {
    Function &target = *targets.functions[index];
    target.setUnnamedAddr(GlobalValue::UnnamedAddr::None); // Or comparisons with it never fold.
    builder.SetInsertPoint(&call);
    splitOff(call, target,
             choice != nullptr ? builder.CreateICmpEQ(choice, builder.getInt32(index))
                               : builder.CreateICmpEQ(call.getCalledOperand(), &target));
  }
  if (targets.complete) {
    call.setCalledOperand(targets.functions.back());
  } else {
    call.addFnAttr(Attribute::get(call.getContext(), kExpanded));
  }
}

} // namespace

bool expandIndirectCalls(Function &kernel, const SourceIndex &sources,
                         function_ref<bool(Function &)> accepts) {
  SmallVector<CallInst *, 8> calls;
  for (llvm::Instruction &instruction : instructions(kernel)) {
    auto *call = dyn_cast<CallInst>(&instruction);
    if (call != nullptr && call->isIndirectCall() && !call->hasFnAttr(kExpanded)) {
      calls.push_back(call);
    }
  }
  bool changed = false;
  for (CallInst *call : calls) {
    const Targets targets = findTargets(*call, sources.facts().holdsEveryCallTarget);
    if (!targets.functions.empty() && targets.functions.size() <= kMostTargets &&
        all_of(targets.functions, [&](Function *target) { return accepts(*target); })) {
      expand(*call, targets);
      changed = true;
    }
  }
  return changed;
}

std::vector<Limit> indirectCallLimits(const Function &kernel, SourceIndex &sources) {
  std::set<Limit> limits;
  for (const llvm::Instruction &instruction : instructions(kernel)) {
    const auto *call = dyn_cast<CallInst>(&instruction);
    if (call != nullptr && call->isIndirectCall()) {
      const DILocation *place = call->getDebugLoc().get();
      limits.insert({"function-pointer",
                     place != nullptr ? sources.locate(*place) : SourceLocation{},
                     "a call through a function pointer is not followed to every possible target"});
    }
  }
  return {limits.begin(), limits.end()};
}

uint64_t addressOf(const Function &function) {
  // Even, as the C++ ABI needs for pointers to methods, and above every offset.
  constexpr uint64_t kMask = 0xFF'FFFF'FFF0;
  return (xxh3_64bits(function.getName()) & kMask) + kMask;
}

} // namespace smemlint::lower
