#pragma once

#include "frontend/asm_dialect.h"
#include "frontend/error_log.h"
#include "frontend/include_log.h"

#include <clang/Basic/TokenKinds.h>

#include <array>
#include <memory>

namespace clang {
class ASTConsumer;
class CompilerInstance;
} // namespace clang

namespace smemlint::frontend {

/// Makes a parse accept what nvcc accepts, and leave out the library code that no kernel needs.
class Dialect {
public:
  /// A kernel's definition as the tokens show it, whether or not the parser makes sense of it.
  struct WrittenKernel {
    std::string name;
    clang::SourceLocation nameLocation;
    clang::SourceLocation body;
  };

  explicit Dialect(ErrorLog &log) : log_(log) {}

  /// Call it before the parse, and have the parse feed the result.
  std::unique_ptr<clang::ASTConsumer> attach(clang::CompilerInstance &compiler);

  /// Call it after the parse, and before IR is generated.
  void finish();

  std::vector<WrittenKernel> writtenKernels;
  IncludeLog *includes = nullptr; ///< It gets each token, since Clang has only one watcher.

private:
  class Callbacks;

  void onToken(clang::Token &token);
  void followKernelHead(const clang::Token &token);
  void forgiveSharedConstructor();
  [[nodiscard]] bool lacksTemplateKeyword(const clang::Token &token) const;

  ErrorLog &log_;
  clang::CompilerInstance *compiler_ = nullptr;
  AsmDialect asm_;
  std::optional<WrittenKernel> head_;
  int headDepth_ = 0;
  std::array<clang::tok::TokenKind, 2> recent_{}; ///< The last token, and the one before.
  size_t errorsSeen_ = 0;
};

} // namespace smemlint::frontend
