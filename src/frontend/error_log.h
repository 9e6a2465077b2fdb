#pragma once

#include "smemlint/report/report.h"

#include <clang/Basic/Diagnostic.h>

#include <vector>

namespace clang {
class Decl;
class Sema;
} // namespace clang

namespace smemlint::frontend {

/// Where the user sees `location`: outside any macro.
SourceLocation toSourceLocation(const clang::SourceManager &sources,
                                clang::SourceLocation location);

struct CompileError {
  InputError report;
  /// The template instance at fault. If there is none, whatever is written around `place` is.
  const clang::Decl *instance = nullptr;
  clang::SourceLocation place;
  unsigned id = 0; ///< Clang's.
};

/// Keeps Clang's errors, and what each of them has damaged.
class ErrorLog : public clang::DiagnosticConsumer {
public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &diagnostic) override;

  std::vector<CompileError> errors;
  clang::Sema *sema = nullptr; ///< Set while the parse runs.
};

} // namespace smemlint::frontend
