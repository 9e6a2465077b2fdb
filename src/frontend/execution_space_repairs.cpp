#include "frontend/error_log.h"
#include "frontend/repairs.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/Cuda.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Sema.h>

namespace smemlint::frontend {
namespace {

namespace diag = clang::diag;
namespace tok = clang::tok;
using clang::CUDAFunctionTarget;
using clang::Token;

/// Adds attributes to the function whose name is at `place`. They go after its parameters, since
/// only tokens are at hand and the start of a declaration is harder to find.
void addAttributes(clang::SourceLocation place, llvm::StringRef attributes, SourceEdits &edits) {
  const Token *token = edits.tokenAt(place);
  bool sawParameters = false;
  for (; token != nullptr && token->isNot(tok::eof); ++token) {
    if (token->is(tok::l_paren)) {
      sawParameters = true;
      token = closingParenthesis(token);
      if (token->is(tok::eof)) {
        return;
      }
    } else if (token->isOneOf(tok::l_brace, tok::semi, tok::colon) ||
               (sawParameters && token->is(tok::equal))) {
      if (sawParameters) {
        edits.insertAfter(token[-1], (" __attribute__((" + attributes + "))").str());
      }
      return;
    }
  }
}

bool isTarget(const clang::Diagnostic &diagnostic, unsigned argument, CUDAFunctionTarget target) {
  return integerArgument(diagnostic, argument) == static_cast<int64_t>(target);
}

} // namespace

void repairExecutionSpace(const clang::Diagnostic &diagnostic, clang::Sema &sema,
                          SourceEdits &edits) {
  // "%0 function %1 cannot overload %2 function %3": nvcc gives it the spaces of both.
  if (diagnostic.getID() == diag::err_cuda_ovl_target &&
      !isTarget(diagnostic, 0, CUDAFunctionTarget::Global) &&
      !isTarget(diagnostic, 2, CUDAFunctionTarget::Global)) {
    const clang::NamedDecl *earlier = declarationArgument(diagnostic, 3);
    if (isTarget(diagnostic, 2, CUDAFunctionTarget::HostDevice)) {
      addAttributes(diagnostic.getLocation(), "host, device", edits);
    } else if (earlier != nullptr) {
      addAttributes(earlier->getLocation(), "host, device", edits);
    }
  }
  // "... call to %3 function from %4 function": in `sizeof` or `decltype`, nothing is called.
  if (diagnostic.getID() == diag::note_ovl_candidate_bad_target && sema.isUnevaluatedContext() &&
      isTarget(diagnostic, 3, CUDAFunctionTarget::Host)) {
    addAttributes(diagnostic.getLocation(), "host, device", edits);
  }
}

bool repairDefinition(const clang::FunctionDecl &definition, clang::Sema &sema,
                      SourceEdits &edits) {
  if (definition.hasAttr<clang::CUDADeviceAttr>() || definition.hasAttr<clang::CUDAHostAttr>() ||
      definition.hasAttr<clang::CUDAGlobalAttr>()) {
    return false;
  }
  for (clang::NamedDecl *namesake :
       definition.getDeclContext()->getRedeclContext()->lookup(definition.getDeclName())) {
    clang::FunctionDecl *declaration = namesake->getAsFunction();
    if (declaration != nullptr && declaration->hasAttr<clang::CUDADeviceAttr>() &&
        !declaration->hasAttr<clang::CUDAHostAttr>() && !declaration->isDefined() &&
        !sema.getSourceManager().isInSystemHeader(declaration->getLocation()) &&
        !sema.IsOverload(const_cast<clang::FunctionDecl *>(&definition), declaration,
                         /*UseMemberUsingDeclRules=*/false, /*ConsiderCudaAttrs=*/false)) {
      addAttributes(definition.getLocation(), "device", edits);
      return true;
    }
  }
  return false;
}

} // namespace smemlint::frontend
