#include "frontend/unused_templates.h"

#include <clang/AST/Attr.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/TemplateInstCallback.h>

namespace smemlint::frontend {
namespace {

class InstantiationWatch : public clang::TemplateInstantiationCallback {
public:
  explicit InstantiationWatch(ErrorLog &log) : log_(log) {}

  void initialize(const clang::Sema &) override {}
  void finalize(const clang::Sema &) override {}
  void atTemplateEnd(const clang::Sema &, const clang::Sema::CodeSynthesisContext &) override {}

  void atTemplateBegin(const clang::Sema &,
                       const clang::Sema::CodeSynthesisContext &context) override {
    if (log_.errors.empty() ||
        context.Kind != clang::Sema::CodeSynthesisContext::TemplateInstantiation) {
      return;
    }
    const auto *instance = llvm::dyn_cast_or_null<clang::FunctionDecl>(context.Entity);
    const clang::FunctionDecl *pattern =
        instance != nullptr ? instance->getTemplateInstantiationPattern() : nullptr;
    for (CompileError &error : log_.errors) {
      error.unusedPattern = error.unusedPattern == pattern ? nullptr : error.unusedPattern;
    }
  }

private:
  ErrorLog &log_;
};

} // namespace

void watchInstantiations(clang::Sema &sema, ErrorLog &log) {
  sema.TemplateInstCallbacks.push_back(std::make_unique<InstantiationWatch>(log));
}

const clang::FunctionDecl *patternBeingParsed(const clang::Sema &sema) {
  const clang::FunctionDecl *outermost = nullptr;
  for (const clang::DeclContext *scope = sema.CurContext; scope != nullptr;
       scope = scope->getLexicalParent()) {
    if (const auto *function = llvm::dyn_cast<clang::FunctionDecl>(scope)) {
      outermost = function;
    }
  }
  // An error in a function with a deduced type takes it out of overload resolution.
  const bool isPlain = outermost != nullptr && outermost->isTemplated() &&
                       !sema.inTemplateInstantiation() &&
                       outermost->hasAttr<clang::CUDADeviceAttr>() &&
                       outermost->getReturnType()->getContainedDeducedType() == nullptr;
  return isPlain ? outermost : nullptr;
}

} // namespace smemlint::frontend
