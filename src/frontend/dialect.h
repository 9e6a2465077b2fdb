#pragma once

#include "frontend/asm_dialect.h"
#include "frontend/compiler_macros.h"
#include "frontend/error_log.h"
#include "frontend/include_log.h"
#include "frontend/kernel_head.h"

#include <llvm/ADT/SetVector.h>

#include <memory>

namespace clang {
class ASTConsumer;
class CompilerInstance;
class FunctionDecl;
} // namespace clang

namespace smemlint::frontend {

class SourceEdits;

/// Makes a parse accept what nvcc accepts, and leave out the library code that no kernel needs.
class Dialect {
public:
  Dialect(ErrorLog &log, CompilerIdentity identity) : log_(log), identity_(std::move(identity)) {}

  /// Call it before the parse, and have the parse feed the result.
  std::unique_ptr<clang::ASTConsumer> attach(clang::CompilerInstance &compiler);

  /// Call it after the parse, and before IR is generated.
  void finish();

  std::vector<WrittenKernel> writtenKernels;
  /// The instances of kernels from system headers, but for the platform's.
  llvm::SetVector<const clang::FunctionDecl *> libraryKernels;
  SourceEdits *edits = nullptr;   ///< If set, it gets the repairs for another parse.
  bool abandoned = false;         ///< Setting it ends the parse early.
  bool needsEdits = false;        ///< Some of them are for what Clang takes without an error.
  IncludeLog *includes = nullptr; ///< It gets each token, since Clang has only one watcher.

private:
  class Callbacks;
  class Consumer;

  void onToken(clang::Token &token);
  void forgiveSharedConstructor();

  ErrorLog &log_;
  CompilerIdentity identity_;
  clang::CompilerInstance *compiler_ = nullptr;
  AsmDialect asm_;
  KernelHead head_;
  bool afterSemicolon_ = false;
  size_t errorsSeen_ = 0;
};

} // namespace smemlint::frontend
