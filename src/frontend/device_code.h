#pragma once

#include "frontend/error_log.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>

#include <map>
#include <optional>

namespace clang {
class FunctionDecl;
} // namespace clang

namespace smemlint::frontend {

using DeclSet = llvm::SetVector<const clang::Decl *>;

/// Knows what each kernel is made of, and whether a compile error has touched any of it. Clang
/// recovers from errors by dropping statements and making up types, so such code must not be read.
class DeviceCode {
public:
  DeviceCode(const clang::SourceManager &sources, const std::vector<CompileError> &errors);

  /// A declaration with the functions and variables that it needs, and after errors, the types too.
  DeclSet partsOf(const clang::Decl &root);

  /// Whether one of `parts` calls through a pointer or a virtual table.
  [[nodiscard]] bool callsIndirectly(const DeclSet &parts) const;

  /// Describes the first error that has damaged one of `parts`.
  [[nodiscard]] std::optional<std::string> findDamage(const DeclSet &parts) const;

  /// The first error that is written inside `range`.
  [[nodiscard]] const CompileError *errorIn(clang::SourceRange range) const;

private:
  struct Uses {
    DeclSet declarations;
    clang::SourceLocation recovery; ///< An expression that stands for one with an error.
    bool callsIndirectly = false;
  };
  using Place = std::pair<clang::FileID, unsigned>;

  const Uses &usesOf(const clang::Decl &declaration);
  [[nodiscard]] std::vector<const CompileError *> errorsIn(clang::SourceRange range) const;
  [[nodiscard]] const CompileError *errorOf(const clang::Decl &declaration) const;

  const clang::SourceManager &sources_;
  bool hasErrors_;
  std::multimap<Place, const CompileError *> errorsByPlace_;
  llvm::DenseMap<const clang::Decl *, const CompileError *> errorsByInstance_;
  llvm::DenseMap<const clang::Decl *, Uses> uses_;
};

/// "a.cu:3: use of undeclared identifier 'n'"
std::string describe(const InputError &error);

} // namespace smemlint::frontend
