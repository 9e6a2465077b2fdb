#include "fortran/ir_tools.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>

namespace smemlint::fortran {

using namespace llvm;

unsigned descriptor::rankOf(const DIType *type) {
  const auto *array = dyn_cast_or_null<DICompositeType>(type);
  return array != nullptr && array->getRawDataLocation() != nullptr &&
                 array->getRawRank() == nullptr
             ? array->getElements().size()
             : 0;
}

StringRef calleeOf(const CallInst &call) {
  return isa<Function>(call.getCalledOperand())
             ? call.getCalledOperand()->getName().split('#').first
             : "";
}

std::vector<CallInst *> callsIn(Function &function) {
  std::vector<CallInst *> calls;
  for (Instruction &instruction : instructions(function)) {
    if (auto *call = dyn_cast<CallInst>(&instruction)) {
      calls.push_back(call);
    }
  }
  return calls;
}

void eraseCall(CallInst &call, Value *result) {
  if (!call.getType()->isVoidTy()) {
    call.replaceAllUsesWith(result != nullptr ? result : Constant::getNullValue(call.getType()));
  }
  call.eraseFromParent();
}

const DILocalVariable *variableAt(Value &address) {
  const auto declarations = findDVRDeclares(&address);
  return declarations.empty() ? nullptr : declarations.front()->getVariable();
}

std::vector<const DILocalVariable *> dummiesOf(const Function &function) {
  std::vector<const DILocalVariable *> dummies(function.arg_size());
  for (const Instruction &instruction : instructions(function)) {
    for (const DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange())) {
      const DILocalVariable *variable = record.getVariable();
      if (variable->isParameter() && variable->getArg() <= dummies.size() &&
          record.getDebugLoc().getInlinedAt() == nullptr) {
        dummies[variable->getArg() - 1] = variable;
      }
    }
  }
  return dummies;
}

const DICompositeType *recordOf(const DILocalVariable *dummy) {
  const auto *type =
      dummy != nullptr ? dyn_cast_or_null<DICompositeType>(dummy->getType()) : nullptr;
  return type != nullptr && type->getTag() == dwarf::DW_TAG_structure_type ? type : nullptr;
}

AllocaInst *localise(GlobalVariable &global, Function &function) {
  convertUsersOfConstantsToInstructions(&global, &function);
  const auto isInside = [&](const Use &use) {
    const auto *user = dyn_cast<Instruction>(use.getUser());
    return user != nullptr && user->getFunction() == &function;
  };
  if (none_of(global.uses(), isInside)) {
    return nullptr;
  }
  auto *local = new AllocaInst(global.getValueType(), 0, "", function.getEntryBlock().begin());
  global.replaceUsesWithIf(local, isInside);
  return local;
}

Value *loadInteger(IRBuilderBase &builder, Value *base, uint64_t offset) {
  return builder.CreateLoad(builder.getInt64Ty(),
                            builder.CreatePtrAdd(base, builder.getInt64(offset)));
}

} // namespace smemlint::fortran
