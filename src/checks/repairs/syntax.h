#pragma once

#include "checks/repairs/outline.h"

#include <clang/Basic/OperatorKinds.h>
#include <llvm/ADT/ArrayRef.h>

namespace clang {
class ASTContext;
class Expr;
class QualType;
class Stmt;
} // namespace clang

/// What pieces of Clang's tree mean, for the outline.
namespace smemlint::checks::syntax {

/// A built-in operator, or one in a template that may turn out to be.
struct Operation {
  clang::OverloadedOperatorKind kind = clang::OO_None;
  const clang::Expr *left = nullptr;
  const clang::Expr *right = nullptr; ///< Null if there is one operand.
  bool isPostfix = false;

  [[nodiscard]] bool changesLeft() const;
};

Operation operationOf(const clang::Stmt *statement);

/// The name of the toolkit's function that a statement calls; else empty.
llvm::StringRef toolkitCallee(const clang::Stmt *statement);

FileOutline::Number numberOf(clang::QualType type, const clang::ASTContext &context);
FileOutline::Binding bindingOf(const clang::Expr &expression);

/// Whether its value rests only on local variables, constants and the thread's position.
bool isLocal(const clang::Stmt &expression);
bool holdsSizeof(const clang::Stmt &expression);

/// `path` leads from a function's body to the statement in question, which is last.
bool isResultDropped(llvm::ArrayRef<const clang::Stmt *> path);
FileOutline::Use::Kind kindOfUse(llvm::ArrayRef<const clang::Stmt *> path);

struct Update {
  FileOutline::Update::Operation operation = FileOutline::Update::Operation::Add;
  const clang::Expr *target = nullptr;
  const clang::Expr *amount = nullptr; ///< Null for 1.
};

/// `x += a`, `x++`, `x = x + a`, `x = max(x, a)`, `if (a > x) x = a` and their like.
std::optional<Update> updateOf(llvm::ArrayRef<const clang::Stmt *> path,
                               const clang::ASTContext &context);

} // namespace smemlint::checks::syntax
