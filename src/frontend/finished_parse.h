#pragma once

#include "frontend/dialect.h"
#include "frontend/removed_code.h"
#include "smemlint/frontend/parse.h"

namespace smemlint::frontend {

/// A translation unit that Clang has parsed, while its AST lives.
struct FinishedParse {
  const ParseRequest &request;
  clang::CompilerInstance &compiler;
  llvm::LLVMContext &context;
  const Dialect &dialect;
  const RemovedCode &removed;
  std::vector<CompileError> errors;
};

} // namespace smemlint::frontend
