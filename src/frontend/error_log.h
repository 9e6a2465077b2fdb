#pragma once

#include "smemlint/report/report.h"

#include <clang/Basic/Diagnostic.h>

#include <functional>
#include <vector>

namespace clang {
class Decl;
class FunctionDecl;
class NamedDecl;
class Sema;
} // namespace clang

namespace smemlint::frontend {

/// Where the user sees `location`: outside any macro.
SourceLocation toSourceLocation(const clang::SourceManager &sources,
                                clang::SourceLocation location);

/// An argument of a diagnostic; -1 and null if it is of another kind.
int64_t integerArgument(const clang::Diagnostic &diagnostic, unsigned index);
const clang::NamedDecl *declarationArgument(const clang::Diagnostic &diagnostic, unsigned index);

struct CompileError {
  InputError report;
  /// The template instance at fault. If there is none, whatever is written around `place` is.
  const clang::Decl *instance = nullptr;
  clang::SourceLocation place;
  unsigned id = 0; ///< Clang's.
  /// A name or a macro of a precompiled header is in its way.
  bool clashesWithPrecompiled = false;
  /// The template that holds it, for as long as nothing has instantiated that.
  const clang::FunctionDecl *unusedPattern = nullptr;
};

/// Keeps Clang's errors, and what each of them has damaged.
class ErrorLog : public clang::DiagnosticConsumer {
public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &diagnostic) override;

  std::vector<CompileError> errors;
  clang::Sema *sema = nullptr; ///< Set while the parse runs.
  /// While `sema` is set, this gets each error that is kept, and its notes. May be unset.
  std::function<void(const clang::Diagnostic &)> observer;

private:
  bool keptLast_ = false;
};

} // namespace smemlint::frontend
