#include "frontend/error_log.h"

#include "frontend/paths.h"

#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Sema.h>

namespace smemlint::frontend {
namespace {

/// nvcc accepts these, and what Clang makes of them after its error is what nvcc does.
constexpr unsigned kHarmless[] = {
    clang::diag::err_cuda_nonstatic_constdev, clang::diag::err_missing_dependent_template_keyword,
    clang::diag::err_pragma_loop_precedes_nonloop, clang::diag::err_switch_into_protected_scope};

/// Finds the innermost function or class that is being instantiated, if any is.
void blameInstance(const clang::Sema &sema, CompileError &error) {
  for (const auto &context : llvm::reverse(sema.CodeSynthesisContexts)) {
    if (context.Kind == clang::Sema::CodeSynthesisContext::TemplateInstantiation &&
        llvm::isa_and_nonnull<clang::FunctionDecl, clang::CXXRecordDecl>(context.Entity)) {
      error.instance = context.Entity->getCanonicalDecl();
      return;
    }
    if (context.PointOfInstantiation.isValid()) {
      error.place = context.PointOfInstantiation;
    }
  }
}

} // namespace

SourceLocation toSourceLocation(const clang::SourceManager &sources,
                                clang::SourceLocation location) {
  const clang::PresumedLoc place = sources.getPresumedLoc(location);
  if (place.isInvalid()) {
    return {};
  }
  return {absolutePath(place.getFilename()), place.getLine(), place.getColumn()};
}

void ErrorLog::HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                                const clang::Diagnostic &diagnostic) {
  if (level < clang::DiagnosticsEngine::Error ||
      llvm::is_contained(kHarmless, diagnostic.getID())) {
    return;
  }
  llvm::SmallString<256> message;
  diagnostic.FormatDiagnostic(message);
  CompileError error{.report = {.message = std::string(message)},
                     .place = diagnostic.getLocation(),
                     .id = diagnostic.getID()};
  if (sema != nullptr) {
    blameInstance(*sema, error);
  }
  if (diagnostic.hasSourceManager()) {
    const clang::SourceManager &sources = diagnostic.getSourceManager();
    error.report.location = toSourceLocation(sources, diagnostic.getLocation());
    error.place = sources.getExpansionLoc(error.place);
  }
  errors.push_back(std::move(error));
}

} // namespace smemlint::frontend
