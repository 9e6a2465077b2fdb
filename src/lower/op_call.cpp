#include "lower/op_call.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace smemlint::lower {
namespace {

constexpr llvm::StringLiteral kPrefix = "smemlint.op.";

bool isPure(Op op) { return op <= Op::InSpace || op == Op::MapShared; }

std::string markerName(const OpCall &call) {
  return (kPrefix + llvm::Twine(static_cast<unsigned>(call.op)) + "." + llvm::Twine(call.detail) +
          "." + llvm::Twine(call.flags) + "." + llvm::Twine(call.alignment) + "." + call.text)
      .str();
}

uint64_t takeField(llvm::StringRef &name) {
  uint64_t value = 0;
  name.consumeInteger(10, value);
  name.consume_front(".");
  return value;
}

} // namespace

llvm::CallInst *emitOp(llvm::IRBuilderBase &builder, const OpCall &call, llvm::Type *result,
                       llvm::ArrayRef<llvm::Value *> operands) {
  llvm::SmallVector<llvm::Type *, 8> types;
  for (const llvm::Value *operand : operands) {
    types.push_back(operand->getType());
  }
  // One declaration serves every signature, as each call carries its own.
  llvm::FunctionCallee marker = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      markerName(call), llvm::FunctionType::get(builder.getVoidTy(), true));
  llvm::CallInst *emitted = builder.CreateCall(llvm::FunctionType::get(result, types, false),
                                               marker.getCallee(), operands);
  emitted->setDoesNotThrow();
  if (isPure(call.op)) {
    emitted->setDoesNotAccessMemory();
    emitted->addFnAttr(llvm::Attribute::WillReturn);
  }
  return emitted;
}

std::optional<OpCall> readOp(const llvm::CallBase &call) {
  const auto *marker = llvm::dyn_cast<llvm::Function>(call.getCalledOperand());
  if (marker == nullptr) {
    return std::nullopt;
  }
  llvm::StringRef name = marker->getName();
  if (!name.consume_front(kPrefix)) {
    return std::nullopt;
  }
  OpCall read{static_cast<Op>(takeField(name))};
  read.detail = takeField(name);
  read.flags = static_cast<uint16_t>(takeField(name));
  read.alignment = static_cast<uint32_t>(takeField(name));
  read.text = name.str();
  return read;
}

} // namespace smemlint::lower
