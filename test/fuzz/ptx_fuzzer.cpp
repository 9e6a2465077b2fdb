#include "lower/intrinsics/expand.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include <cstdlib>

/// Any text, as asm with operands of each kind, must expand to valid IR.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  llvm::LLVMContext context;
  llvm::Module module("fuzz", context);
  llvm::IRBuilder<> ir(context);
  auto *type = llvm::FunctionType::get(
      llvm::StructType::get(ir.getInt32Ty(), ir.getFloatTy()),
      {ir.getPtrTy(), ir.getInt32Ty(), ir.getInt64Ty(), ir.getInt16Ty()}, false);
  auto *function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, "f", module);
  ir.SetInsertPoint(llvm::BasicBlock::Create(context, "", function));
  const llvm::StringRef text(reinterpret_cast<const char *>(data), size);
  const llvm::SmallVector<llvm::Value *> arguments(llvm::make_pointer_range(function->args()));
  ir.CreateRet(ir.CreateCall(llvm::InlineAsm::get(type, text, "=r,=f,l,r,l,h", true), arguments));
  smemlint::lower::expandGpuOperations(*function);
  if (llvm::verifyFunction(*function, &llvm::errs())) {
    std::abort();
  }
  return 0;
}
