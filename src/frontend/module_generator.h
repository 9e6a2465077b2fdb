#pragma once

#include "frontend/device_code.h"
#include "smemlint/frontend/parse.h"

namespace clang {
class CompilerInstance;
} // namespace clang

namespace smemlint::frontend {

struct GeneratedModule {
  std::shared_ptr<llvm::Module> module;
  program::SourceFacts facts;
  std::vector<std::string> symbols; ///< One for each kernel.
  std::vector<CompileError> errors; ///< That only the generation of code shows.
};

/// Generates IR for `parts`, which hold the `kernels`, and for nothing else. Of the variables, only
/// those in `fixed` are constant in it.
GeneratedModule generateModule(clang::CompilerInstance &compiler, llvm::LLVMContext &context,
                               llvm::ArrayRef<const clang::FunctionDecl *> kernels,
                               const DeclSet &parts, const DeclSet &fixed);

} // namespace smemlint::frontend
