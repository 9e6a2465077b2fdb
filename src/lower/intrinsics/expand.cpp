#include "lower/intrinsics/expand.h"

#include "lower/intrinsics/spelling.h"
#include "lower/ptx/translator.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/xxhash.h>

namespace smemlint::lower {
namespace {

CallShape shapeOf(const llvm::CallInst &call, llvm::StringRef name) {
  const llvm::SmallVector<llvm::Type *> results = ptx::resultTypes(call);
  return {name, call.arg_size(), static_cast<unsigned>(results.size()),
          results.empty() ? 0 : results.front()->getScalarSizeInBits()};
}

void replaceByOp(llvm::CallInst &call, const OpCall &op) {
  llvm::IRBuilder<> ir(&call);
  call.replaceAllUsesWith(emitOp(ir, op, call.getType(), ptx::Values(call.args())));
  call.eraseFromParent();
}

void expandIntrinsic(ptx::Translator &translator, llvm::CallInst &call) {
  llvm::StringRef name = llvm::Intrinsic::getBaseName(call.getIntrinsicID());
  if (!name.consume_front("llvm.nvvm.") || name == "exit") {
    return;
  }
  const std::string text = ptxForIntrinsic(shapeOf(call, name));
  if (!text.empty() && translator.replaceCall(call, text)) {
    return;
  }
  if (call.doesNotAccessMemory() && !call.getType()->isVoidTy()) {
    replaceByOp(call, {Op::Opaque, llvm::xxh3_64bits(call.getCalledFunction()->getName())});
  } else {
    replaceByOp(call, {Op::UnknownCall, 0,
                       static_cast<uint16_t>(ptx::maySynchronise(name) ? kMaySync : 0), 1,
                       call.getCalledFunction()->getName().str()});
  }
}

/// The generic intrinsic for one of libdevice's float functions, where sizes may depend on it.
void useFloatIntrinsic(llvm::CallInst &call, llvm::StringRef name) {
  namespace intrinsic = llvm::Intrinsic;
  name.consume_front("fast_");
  if (call.getType()->isFloatTy()) {
    name.consume_back("f");
  }
  const auto id = llvm::StringSwitch<intrinsic::ID>(name)
                      .Case("fabs", intrinsic::fabs)
                      .Case("floor", intrinsic::floor)
                      .Case("ceil", intrinsic::ceil)
                      .Case("trunc", intrinsic::trunc)
                      .Case("round", intrinsic::round)
                      .Cases({"rint", "nearbyint"}, intrinsic::rint)
                      .Case("sqrt", intrinsic::sqrt)
                      .Case("log", intrinsic::log)
                      .Case("log2", intrinsic::log2)
                      .Case("exp2", intrinsic::exp2)
                      .Case("pow", intrinsic::pow)
                      .Case("fmin", intrinsic::minnum)
                      .Case("fmax", intrinsic::maxnum)
                      .Default(intrinsic::not_intrinsic);
  if (id == intrinsic::not_intrinsic || !call.getType()->isFloatingPointTy() ||
      intrinsic::getType(call.getContext(), id, {call.getType()}) != call.getFunctionType()) {
    return;
  }
  call.setAttributes({}); // As a convergent call it would count as unknown.
  call.setCalledFunction(intrinsic::getOrInsertDeclaration(call.getModule(), id, {call.getType()}));
}

void expandLibraryCall(ptx::Translator &translator, llvm::CallInst &call) {
  llvm::StringRef name = call.getCalledFunction()->getName();
  const std::string text = ptxForLibraryCall(shapeOf(call, name));
  if ((text.empty() || !translator.replaceCall(call, text)) && name.consume_front("__nv_")) {
    useFloatIntrinsic(call, name);
  }
}

} // namespace

void expandGpuOperations(llvm::Function &function) {
  llvm::SmallVector<llvm::CallInst *> calls;
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    if (auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
      calls.push_back(call);
    }
  }
  ptx::Translator translator(function);
  for (llvm::CallInst *call : calls) {
    const llvm::Function *callee = call->getCalledFunction();
    if (call->isInlineAsm()) {
      translator.replaceAsm(*call);
    } else if (call->getIntrinsicID() != llvm::Intrinsic::not_intrinsic) {
      expandIntrinsic(translator, *call);
    } else if (callee != nullptr && callee->isDeclaration()) {
      expandLibraryCall(translator, *call);
    }
  }
}

void turnExitsIntoReturns(llvm::Function &kernel) {
  for (llvm::BasicBlock &block : kernel) {
    const auto exit = llvm::find_if(block, [](const llvm::Instruction &instruction) {
      const auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      return call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::nvvm_exit;
    });
    if (exit != block.end() && llvm::isa<llvm::UnreachableInst>(block.getTerminator())) {
      llvm::IRBuilder<> ir(&*exit);
      emitOp(ir, {Op::KernelReturn}, ir.getVoidTy(), {});
      ir.CreateRetVoid();
      block.erase(exit, block.end());
    }
  }
}

} // namespace smemlint::lower
