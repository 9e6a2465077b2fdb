#pragma once

#include "smemlint/support/source_location.h"

#include <string>

namespace clang {
class ASTContext;
class FunctionDecl;
class SourceLocation;
class SourceRange;
class Stmt;
} // namespace clang

namespace smemlint::checks {

/// The function that an AST check is looking at.
struct AstScope {
  const clang::ASTContext &context;
  const clang::FunctionDecl &function;
  const clang::Stmt *parent = nullptr; ///< Of the statement; null for the body.

  /// Where the user sees it: inside a macro, that is the macro's use.
  [[nodiscard]] SourceLocation locate(clang::SourceLocation location) const;
  [[nodiscard]] std::string textOf(clang::SourceRange range) const;
};

} // namespace smemlint::checks
