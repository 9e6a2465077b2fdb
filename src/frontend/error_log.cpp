#include "frontend/error_log.h"

#include "frontend/paths.h"
#include "frontend/unused_templates.h"

#include <clang/Basic/Cuda.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Sema.h>

#include <bit>

namespace smemlint::frontend {
namespace {

/// nvcc accepts these, and what Clang makes of them after its error is what nvcc does.
constexpr unsigned kHarmless[] = {clang::diag::err_alignas_underaligned,
                                  clang::diag::err_cuda_nonstatic_constdev,
                                  clang::diag::err_found_in_dependent_base,
                                  clang::diag::err_goto_into_protected_scope,
                                  clang::diag::err_missing_dependent_template_keyword,
                                  clang::diag::err_not_found_by_two_phase_lookup,
                                  clang::diag::err_pragma_loop_compatibility,
                                  clang::diag::err_pragma_loop_precedes_nonloop,
                                  clang::diag::err_switch_into_protected_scope};

/// nvcc only warns if a `__host__ __device__` template calls a host function. Where Clang has put
/// off its error until the end of the file, the call is whole, and is lowered as an unknown one.
bool isHostCallFromEitherSide(const clang::Diagnostic &diagnostic, const clang::Sema *sema) {
  // "reference to %0 %select{function|variable}1 %2 in %3 function"
  return diagnostic.getID() == clang::diag::err_ref_bad_target && sema != nullptr &&
         sema->CurContext->isTranslationUnit() && integerArgument(diagnostic, 1) == 0 &&
         integerArgument(diagnostic, 3) == static_cast<int>(clang::CUDAFunctionTarget::HostDevice);
}

/// The notes that name the other party to a clash.
constexpr unsigned kClashes[] = {
    clang::diag::note_ambiguous_candidate,  clang::diag::note_previous_decl,
    clang::diag::note_previous_declaration, clang::diag::note_previous_definition,
    clang::diag::note_previous_use,         clang::diag::note_template_prev_declaration,
    clang::diag::note_using_decl_conflict,  clang::diag::note_using_decl_target};
/// The errors all of whose notes do.
constexpr unsigned kAmbiguities[] = {
    clang::diag::err_addr_ovl_ambiguous,       clang::diag::err_ovl_ambiguous_call,
    clang::diag::err_ovl_ambiguous_init,       clang::diag::err_ovl_ambiguous_oper_binary,
    clang::diag::err_ovl_ambiguous_oper_unary, clang::diag::err_partial_spec_ordering_ambiguous};

bool pointsIntoPrecompiled(const clang::Diagnostic &diagnostic) {
  if (!diagnostic.hasSourceManager() || diagnostic.getLocation().isInvalid()) {
    return false;
  }
  const clang::SourceManager &sources = diagnostic.getSourceManager();
  return sources.isLoadedSourceLocation(sources.getSpellingLoc(diagnostic.getLocation()));
}

/// What a library's macros do, and which types it accepts, depends on what was included before it.
bool mayRestOnOrder(const clang::Diagnostic &diagnostic) {
  return diagnostic.getLocation().isMacroID() ||
         diagnostic.getID() == clang::diag::err_static_assert_requirement_failed;
}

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

int64_t integerArgument(const clang::Diagnostic &diagnostic, unsigned index) {
  const bool isInteger = index < diagnostic.getNumArgs() &&
                         (diagnostic.getArgKind(index) == clang::DiagnosticsEngine::ak_sint ||
                          diagnostic.getArgKind(index) == clang::DiagnosticsEngine::ak_uint);
  if (!isInteger) {
    return -1;
  }
  return diagnostic.getArgKind(index) == clang::DiagnosticsEngine::ak_sint
             ? diagnostic.getArgSInt(index)
             : static_cast<int64_t>(diagnostic.getArgUInt(index));
}

const clang::NamedDecl *declarationArgument(const clang::Diagnostic &diagnostic, unsigned index) {
  return index < diagnostic.getNumArgs() &&
                 diagnostic.getArgKind(index) == clang::DiagnosticsEngine::ak_nameddecl
             ? std::bit_cast<const clang::NamedDecl *>(diagnostic.getRawArg(index))
             : nullptr;
}

void ErrorLog::HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                                const clang::Diagnostic &diagnostic) {
  const bool isNote = level == clang::DiagnosticsEngine::Note;
  if (!isNote) {
    keptLast_ = level >= clang::DiagnosticsEngine::Error &&
                !llvm::is_contained(kHarmless, diagnostic.getID()) &&
                !isHostCallFromEitherSide(diagnostic, sema);
  }
  if (keptLast_ && observer && sema != nullptr) {
    observer(diagnostic);
  }
  if (isNote && keptLast_ && !errors.empty() &&
      (llvm::is_contained(kClashes, diagnostic.getID()) ||
       llvm::is_contained(kAmbiguities, errors.back().id))) {
    errors.back().clashesWithPrecompiled |= pointsIntoPrecompiled(diagnostic);
  }
  if (isNote || !keptLast_) {
    return;
  }
  llvm::SmallString<256> message;
  diagnostic.FormatDiagnostic(message);
  CompileError error{.report = {.message = std::string(message)},
                     .place = diagnostic.getLocation(),
                     .id = diagnostic.getID(),
                     .clashesWithPrecompiled =
                         mayRestOnOrder(diagnostic) && pointsIntoPrecompiled(diagnostic)};
  if (sema != nullptr) {
    blameInstance(*sema, error);
    error.unusedPattern = patternBeingParsed(*sema);
  }
  if (diagnostic.hasSourceManager()) {
    const clang::SourceManager &sources = diagnostic.getSourceManager();
    error.report.location = toSourceLocation(sources, diagnostic.getLocation());
    error.place = sources.getExpansionLoc(error.place);
  }
  errors.push_back(std::move(error));
}

} // namespace smemlint::frontend
