#include "frontend/dialect.h"

#include "frontend/host_recovery.h"
#include "frontend/repairs.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

namespace smemlint::frontend {
namespace {

namespace tok = clang::tok;
using llvm::dyn_cast;

bool isDefaultConstructed(const clang::VarDecl &variable) {
  const auto *call = dyn_cast<clang::CXXConstructExpr>(variable.getInit()->IgnoreImplicit());
  return call != nullptr && call->getParenOrBraceRange().isInvalid() &&
         call->getConstructor()->isDefaultConstructor();
}

/// nvcc runs no constructor for a `__shared__` variable, where Clang rejects the variable.
void keepUnconstructed(clang::VarDecl &variable, clang::Sema &sema) {
  if (!variable.isTemplated()) {
    // Without an initializer, nothing else may have instantiated its class.
    sema.isCompleteType(variable.getLocation(), variable.getType());
  } else if (!variable.hasInit() || isDefaultConstructed(variable)) {
    variable.setInit(nullptr);
    // With this mark, meant for loop variables, a template's instances get no initializer.
    variable.setObjCForDecl(true);
  }
}

void allowOnDevice(clang::FunctionDecl &function) {
  if (!function.hasAttr<clang::CUDADeviceAttr>() && !function.hasAttr<clang::CUDAHostAttr>()) {
    function.addAttr(clang::CUDADeviceAttr::CreateImplicit(function.getASTContext()));
    function.addAttr(clang::CUDAHostAttr::CreateImplicit(function.getASTContext()));
  }
}

/// `std::declval` is never called, so nvcc allows it anywhere.
void allowDeclval(const clang::DeclContext &scope) {
  if ((!scope.isStdNamespace() && !llvm::isa<clang::LinkageSpecDecl>(scope)) ||
      !scope.getParentASTContext().getLangOpts().CUDA) {
    return;
  }
  for (clang::Decl *member : scope.noload_decls()) {
    const auto *pattern = dyn_cast<clang::FunctionTemplateDecl>(member);
    if (const auto *inner = dyn_cast<clang::DeclContext>(member)) {
      allowDeclval(*inner);
    } else if (pattern != nullptr && pattern->getIdentifier() != nullptr &&
               pattern->getName() == "declval") {
      for (const auto *version : pattern->redecls()) {
        allowOnDevice(*version->getTemplatedDecl()->getAsFunction());
      }
      for (clang::FunctionDecl *instance : pattern->specializations()) {
        allowOnDevice(*instance);
      }
    }
  }
}

} // namespace

class Dialect::Consumer : public clang::ASTConsumer {
public:
  Consumer(Dialect &dialect, clang::CompilerInstance &compiler)
      : dialect_(dialect), compiler_(compiler), sources_(compiler.getSourceManager()),
        log_(dialect.log_) {}

  /// Clang asks only about functions that no constant or deduced type can depend on. A library's
  /// templates are kept, since they may make and launch a kernel around the user's code.
  bool shouldSkipFunctionBody(clang::Decl *declaration) override {
    const clang::FunctionDecl *function = declaration->getAsFunction();
    if (function != nullptr && dialect_.edits != nullptr) {
      dialect_.needsEdits |= repairDefinition(*function, compiler_.getSema(), *dialect_.edits);
    }
    return function != nullptr && !function->hasAttr<clang::CUDADeviceAttr>() &&
           sources_.isInSystemHeader(function->getLocation()) &&
           (!function->isTemplated() || !compiler_.getLangOpts().CUDA || isPlatforms(*function));
  }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl *declaration : group) {
      if (!sources_.isInSystemHeader(declaration->getLocation())) {
        if (!declaration->isFromASTFile()) {
          mend(*declaration);
        }
      } else if (const auto *scope = dyn_cast<clang::DeclContext>(declaration);
                 scope != nullptr && !scope->isFunctionOrMethod()) {
        allowDeclval(*scope);
      } else if (const auto *function = dyn_cast<clang::FunctionDecl>(declaration);
                 function != nullptr && function->hasAttr<clang::CUDAGlobalAttr>() &&
                 function->isTemplateInstantiation() && function->hasBody()) {
        dialect_.libraryKernels.insert(function);
      }
    }
    return !dialect_.abandoned;
  }

  /// A constructor or destructor that does nothing is never called, so nvcc allows it anywhere.
  void HandleInlineFunctionDefinition(clang::FunctionDecl *function) override {
    const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(function);
    const bool isSpecial = constructor != nullptr ? constructor->getNumParams() == 0
                                                  : llvm::isa<clang::CXXDestructorDecl>(function);
    if (isSpecial && compiler_.getLangOpts().CUDA && function->hasTrivialBody() &&
        (constructor == nullptr || llvm::none_of(constructor->inits(),
                                                 [](const auto *initialiser) {
                                                   return initialiser->isWritten() ||
                                                          initialiser->isInClassMemberInitializer();
                                                 })) &&
        !isPlatforms(*function)) {
      allowOnDevice(*function);
    }
  }

  /// These come from a precompiled header, and have been mended there.
  void HandleInterestingDecl(clang::DeclGroupRef) override {}

private:
  [[nodiscard]] bool isPlatforms(const clang::Decl &declaration) const {
    return dialect_.identity_.isPlatformFile(
        sources_.getFilename(sources_.getExpansionLoc(declaration.getLocation())));
  }

  void mend(clang::Decl &declaration) {
    if (auto *function = dyn_cast<clang::FunctionDecl>(&declaration);
        function != nullptr && !log_.errors.empty()) {
      recoverHostFunction(*function, log_.errors, compiler_.getSema());
    }
    if (auto *pattern = dyn_cast<clang::TemplateDecl>(&declaration)) {
      if (pattern->getTemplatedDecl() != nullptr) {
        mend(*pattern->getTemplatedDecl());
      }
    } else if (auto *scope = dyn_cast<clang::DeclContext>(&declaration)) {
      for (clang::Decl *member : scope->noload_decls()) {
        mend(*member);
      }
    } else if (auto *variable = dyn_cast<clang::VarDecl>(&declaration);
               variable != nullptr && variable->hasAttr<clang::CUDASharedAttr>() &&
               variable->isStaticLocal()) {
      keepUnconstructed(*variable, compiler_.getSema());
    }
  }

  Dialect &dialect_;
  clang::CompilerInstance &compiler_;
  const clang::SourceManager &sources_;
  const ErrorLog &log_;
};

class Dialect::Callbacks : public clang::PPCallbacks {
public:
  Callbacks(Dialect &dialect, clang::Preprocessor &preprocessor)
      : dialect_(dialect), preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()),
        global_(preprocessor.getIdentifierInfo("__global__")) {}

  /// `#define UNROLL #pragma unroll`. No pragma that may stand there changes what the code does.
  void MacroDefined(const clang::Token &name, const clang::MacroDirective *directive) override {
    const clang::MacroInfo &macro = *directive->getMacroInfo();
    const llvm::ArrayRef<clang::Token> body = macro.tokens();
    const auto *pragma =
        std::ranges::adjacent_find(body, [](const auto &first, const auto &second) {
          return first.is(tok::hash) && second.is(tok::identifier) &&
                 second.getIdentifierInfo()->isStr("pragma");
        });
    if (pragma != body.end() && macro.isObjectLike()) {
      clang::MacroInfo *shorter = preprocessor_.AllocateMacroInfo(macro.getDefinitionLoc());
      shorter->setTokens({body.begin(), pragma}, preprocessor_.getPreprocessorAllocator());
      shorter->setDefinitionEndLoc(macro.getDefinitionEndLoc());
      preprocessor_.appendDefMacroDirective(name.getIdentifierInfo(), shorter);
    }
  }

  void MacroExpands(const clang::Token &name, const clang::MacroDefinition &, clang::SourceRange,
                    const clang::MacroArgs *) override {
    if (name.getIdentifierInfo() == global_ && !sources_.isInSystemHeader(name.getLocation())) {
      dialect_.head_.begin();
    }
  }

private:
  Dialect &dialect_;
  clang::Preprocessor &preprocessor_;
  const clang::SourceManager &sources_;
  const clang::IdentifierInfo *global_;
};

std::unique_ptr<clang::ASTConsumer> Dialect::attach(clang::CompilerInstance &compiler) {
  compiler_ = &compiler;
  compiler.getFrontendOpts().SkipFunctionBodies = true;
  if (compiler.getLangOpts().CUDA) {
    // This allows launches from the device, and `extern __shared__` variables of known size.
    compiler.getLangOpts().GPURelocatableDeviceCode = true;
    clang::Preprocessor &preprocessor = compiler.getPreprocessor();
    preprocessor.addPPCallbacks(std::make_unique<Callbacks>(*this, preprocessor));
    showCompilerMacros(preprocessor, identity_);
    preprocessor.setTokenWatcher(
        [this](const clang::Token &token) { onToken(const_cast<clang::Token &>(token)); });
  }
  return std::make_unique<Consumer>(*this, compiler);
}

void Dialect::finish() {
  // It would add a suffix to the symbols of static kernels.
  compiler_->getLangOpts().GPURelocatableDeviceCode = false;
  // CodeGen would emit these though no kernel needs them, and though they may have errors.
  compiler_->getASTContext().CUDADeviceVarODRUsedByHost.clear();
  compiler_->getASTContext().CUDAExternalDeviceDeclODRUsedByHost.clear();
}

void Dialect::onToken(clang::Token &token) {
  if (includes != nullptr) {
    includes->onToken(token);
  }
  asm_.mend(token, compiler_->getPreprocessor());
  if (std::optional<WrittenKernel> kernel = head_.follow(token)) {
    writtenKernels.push_back(std::move(*kernel));
  }
  if (!log_.errors.empty() && log_.errors.back().id == clang::diag::err_shared_var_init) {
    forgiveSharedConstructor();
  }
  // The parser has acted on a declaration by the time it asks for the token after the `;`.
  if (afterSemicolon_ && errorsSeen_ != log_.errors.size()) {
    errorsSeen_ = log_.errors.size();
    poisonBrokenAliases(compiler_->getSema());
  }
  afterSemicolon_ = token.is(tok::semi);
}

/// Takes back the errors for the `__shared__` variables with constructors just declared.
void Dialect::forgiveSharedConstructor() {
  const clang::SourceManager &sources = compiler_->getSourceManager();
  log_.errors.back().id = 0; // Not to come here again, if it stays.
  for (clang::Decl *declaration : compiler_->getSema().CurContext->noload_decls()) {
    auto *variable = dyn_cast<clang::VarDecl>(declaration);
    if (variable == nullptr || !variable->isInvalidDecl() || !variable->hasInit() ||
        !variable->hasAttr<clang::CUDASharedAttr>() || !isDefaultConstructed(*variable)) {
      continue;
    }
    variable->setInvalidDecl(false);
    variable->setInit(nullptr);
    llvm::erase_if(log_.errors, [&](const CompileError &error) {
      return error.place == sources.getExpansionLoc(variable->getLocation());
    });
  }
}

} // namespace smemlint::frontend
