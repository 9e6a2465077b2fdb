#include "fortran/device/shared_variables.h"

#include "fortran/ir_tools.h"
#include "fortran/markers.h"
#include "smemlint/modules/foreign_ir.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace smemlint::fortran {
namespace {

using namespace llvm;

constexpr unsigned kDynamicAlignment = 16;

struct Shared {
  CallInst *mark = nullptr;
  AllocaInst *local = nullptr;
  std::string name;
  SourceLocation declaration;
  DIType *element = nullptr;
  std::vector<modules::Dimension> dimensions; ///< The slowest first.
};

int64_t constantOr(DISubrange::BoundType bound, int64_t otherwise) {
  const auto *constant = dyn_cast_if_present<ConstantInt *>(bound);
  return constant != nullptr ? constant->getSExtValue() : otherwise;
}

Shared readShared(CallInst &mark) {
  Shared shared{&mark, cast<AllocaInst>(mark.getArgOperand(0)), "shared"};
  if (mark.getDebugLoc()) {
    shared.declaration = modules::locate(*mark.getDebugLoc());
  }
  const DILocalVariable *variable = variableAt(*shared.local);
  if (variable == nullptr) {
    return shared;
  }
  shared.name = variable->getName();
  shared.element = variable->getType();
  const auto *array = dyn_cast_or_null<DICompositeType>(shared.element);
  if (array != nullptr && array->getTag() == dwarf::DW_TAG_array_type) {
    shared.element = array->getBaseType();
    for (const DINode *node : array->getElements()) {
      const auto *range = cast<DISubrange>(node);
      shared.dimensions.insert(
          shared.dimensions.begin(),
          {static_cast<uint64_t>(std::max<int64_t>(constantOr(range->getCount(), 0), 0)),
           constantOr(range->getLowerBound(), 1)});
    }
  }
  return shared;
}

/// With no type, it is dynamic. Returns its generic address.
Constant *declare(const Shared &shared, Type *type) {
  Module &module = *shared.local->getModule();
  auto *variable = new GlobalVariable(
      module, type != nullptr ? type : ArrayType::get(Type::getInt8Ty(module.getContext()), 0),
      /*isConstant=*/false,
      type != nullptr ? GlobalValue::InternalLinkage : GlobalValue::ExternalLinkage,
      type != nullptr ? UndefValue::get(type) : nullptr, "shared." + shared.name, nullptr,
      GlobalValue::NotThreadLocal, modules::kSharedSpace);
  variable->setAlignment(type != nullptr ? shared.local->getAlign() : Align(kDynamicAlignment));
  // Subscripts cannot be told from an offset unless all extents but the last are fixed.
  const bool spellable =
      shared.dimensions.empty() ||
      all_of(drop_begin(shared.dimensions), [](const auto &next) { return next.extent != 0; });
  modules::describeVariable(
      *variable, shared.name, shared.declaration, spellable ? shared.element : nullptr,
      spellable ? ArrayRef(shared.dimensions) : ArrayRef<modules::Dimension>());
  return ConstantExpr::getAddrSpaceCast(variable, shared.local->getType());
}

void relocate(const Shared &shared, Value *address) {
  shared.mark->eraseFromParent();
  shared.local->replaceAllUsesWith(address);
  shared.local->eraseFromParent();
}

void expandElement(CallInst &call, const Shared &shared) {
  IRBuilder<> builder(&call);
  SmallVector<Value *, 4> indexes;
  for (unsigned axis = 0; axis + 1 < call.arg_size(); ++axis) {
    Value *written = call.getArgOperand(call.arg_size() - 1 - axis);
    const int64_t first = axis < shared.dimensions.size() ? shared.dimensions[axis].lowerBound : 1;
    indexes.push_back(builder.CreateSub(builder.CreateSExt(written, builder.getInt64Ty()),
                                        builder.getInt64(first)));
  }
  eraseCall(call,
            modules::subscript(builder, shared.local->getAllocatedType(), shared.local, indexes));
}

void placeFixed(const Shared &shared) {
  for (User *user : to_vector(shared.local->users())) {
    auto *call = dyn_cast<CallInst>(user);
    if (call != nullptr && calleeOf(*call) == marker::kElement) {
      expandElement(*call, shared);
    }
  }
  relocate(shared, declare(shared, shared.local->getAllocatedType()));
}

/// Moves a computation up in its block, so that it comes before `user`.
void hoist(Value *value, Instruction &user) {
  auto *instruction = dyn_cast<Instruction>(value);
  if (instruction != nullptr && instruction->getParent() == user.getParent() &&
      user.comesBefore(instruction)) {
    for (Value *operand : instruction->operands()) {
      hoist(operand, user);
    }
    instruction->moveBefore(user.getIterator());
  }
}

bool isAutomatic(const Shared &shared) {
  return calleeOf(*shared.mark) == marker::kAutomaticShared;
}

/// Arrays that do not all start at one address are one object, named after them all.
void pack(std::vector<Shared> arrays, Function &function) {
  // Flang works out each size just before it is first needed, in no particular order.
  modules::runPasses(function, "sroa");
  Instruction *first = arrays.front().local;
  for (const Shared &array : arrays) {
    const bool earlier =
        array.local->getParent() == first->getParent() && array.local->comesBefore(first);
    first = earlier ? array.local : first;
  }
  std::ranges::sort(arrays, {}, [](const Shared &array) {
    return std::pair(!isAutomatic(array), array.declaration);
  });
  Value *memory = declare({.local = arrays.front().local,
                           .name = join(map_range(arrays, std::mem_fn(&Shared::name)), ", "),
                           .declaration = arrays.front().declaration},
                          nullptr);
  IRBuilder<> builder(first);
  Value *end = builder.getInt64(0);
  SmallVector<Value *, 4> addresses;
  for (const Shared &array : arrays) {
    Type *element = array.local->getAllocatedType();
    const uint64_t padding = function.getDataLayout().getABITypeAlign(element).value() - 1;
    Value *begin = builder.CreateAnd(builder.CreateAdd(end, builder.getInt64(padding)), ~padding);
    addresses.push_back(builder.CreatePtrAdd(memory, begin));
    if (isAutomatic(array)) {
      hoist(array.local->getArraySize(), *first);
      end = builder.CreateAdd(
          begin,
          builder.CreateMul(array.local->getArraySize(),
                            builder.getInt64(function.getDataLayout().getTypeAllocSize(element))));
    }
  }
  for (const auto &[array, address] : zip(arrays, addresses)) {
    relocate(array, address);
  }
}

} // namespace

void placeSharedVariables(Function &function) {
  std::vector<Shared> fixed;
  std::vector<Shared> dynamic;
  for (CallInst *call : callsIn(function)) {
    const StringRef name = calleeOf(*call);
    if (is_contained({marker::kFixedShared, marker::kAutomaticShared, marker::kAssumedShared},
                     name)) {
      (name == marker::kFixedShared ? fixed : dynamic).push_back(readShared(*call));
    }
  }
  for_each(fixed, placeFixed);
  if (dynamic.size() > 1 && any_of(dynamic, isAutomatic)) {
    pack(std::move(dynamic), function);
    return;
  }
  for (const Shared &array : dynamic) {
    relocate(array, declare(array, nullptr));
  }
}

} // namespace smemlint::fortran
