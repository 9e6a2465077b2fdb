#include "frontend/dialect.h"

#include "frontend/host_recovery.h"
#include "frontend/insert_token.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <llvm/Support/Regex.h>

namespace smemlint::frontend {
namespace {

namespace tok = clang::tok;
using llvm::dyn_cast;

constexpr llvm::StringLiteral kCcclFolders[] = {"/cub/", "/cuda/__", "/cuda/std/", "/nv/",
                                                "/thrust/"};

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

class Consumer : public clang::ASTConsumer {
public:
  Consumer(clang::CompilerInstance &compiler, const ErrorLog &log)
      : compiler_(compiler), sources_(compiler.getSourceManager()), log_(log) {}

  /// Clang asks only about functions that no constant or deduced type can depend on.
  bool shouldSkipFunctionBody(clang::Decl *declaration) override {
    const clang::FunctionDecl *function = declaration->getAsFunction();
    return function != nullptr && !function->hasAttr<clang::CUDADeviceAttr>() &&
           sources_.isInSystemHeader(function->getLocation());
  }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl *declaration : group) {
      if (!declaration->isFromASTFile() && !sources_.isInSystemHeader(declaration->getLocation())) {
        mend(*declaration);
      }
    }
    return true;
  }

  /// These come from a precompiled header, and have been mended there.
  void HandleInterestingDecl(clang::DeclGroupRef) override {}

private:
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

  clang::CompilerInstance &compiler_;
  const clang::SourceManager &sources_;
  const ErrorLog &log_;
};

} // namespace

class Dialect::Callbacks : public clang::PPCallbacks {
public:
  Callbacks(Dialect &dialect, clang::Preprocessor &preprocessor)
      : dialect_(dialect), preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()),
        global_(preprocessor.getIdentifierInfo("__global__")),
        nvcc_(preprocessor.getIdentifierInfo("__NVCC__")) {}

  void MacroExpands(const clang::Token &name, const clang::MacroDefinition &, clang::SourceRange,
                    const clang::MacroArgs *) override {
    if (name.getIdentifierInfo() == global_ && !sources_.isInSystemHeader(name.getLocation())) {
      dialect_.head_.emplace();
      dialect_.headDepth_ = 0;
    }
  }

  /// The user's code is told that nvcc compiles it. NVIDIA's headers must know that it is Clang.
  void FileChanged(clang::SourceLocation location, FileChangeReason,
                   clang::SrcMgr::CharacteristicKind kind, clang::FileID) override {
    const llvm::StringRef path = sources_.getFilename(location);
    const bool isUsers =
        !clang::SrcMgr::isSystem(kind) && !path.empty() &&
        (sources_.isWrittenInMainFile(location) ||
         llvm::none_of(kCcclFolders, [&](auto name) { return path.contains(name); }));
    if (isUsers == preprocessor_.isMacroDefined(nvcc_)) {
      return;
    }
    if (isUsers) {
      defineNvcc(location);
    } else {
      preprocessor_.appendMacroDirective(nvcc_, new (preprocessor_.getPreprocessorAllocator())
                                                    clang::UndefMacroDirective(location));
    }
  }

private:
  void defineNvcc(clang::SourceLocation location) {
    clang::Token one;
    one.startToken();
    one.setKind(tok::numeric_constant);
    preprocessor_.CreateString("1", one);
    clang::MacroInfo *macro = preprocessor_.AllocateMacroInfo(location);
    macro->setTokens(one, preprocessor_.getPreprocessorAllocator());
    macro->setDefinitionEndLoc(location);
    preprocessor_.appendDefMacroDirective(nvcc_, macro);
  }

  Dialect &dialect_;
  clang::Preprocessor &preprocessor_;
  const clang::SourceManager &sources_;
  const clang::IdentifierInfo *global_;
  clang::IdentifierInfo *nvcc_;
};

std::unique_ptr<clang::ASTConsumer> Dialect::attach(clang::CompilerInstance &compiler) {
  compiler_ = &compiler;
  compiler.getFrontendOpts().SkipFunctionBodies = true;
  if (compiler.getLangOpts().CUDA) {
    // This allows launches from the device, and `extern __shared__` variables of known size.
    compiler.getLangOpts().GPURelocatableDeviceCode = true;
    clang::Preprocessor &preprocessor = compiler.getPreprocessor();
    preprocessor.addPPCallbacks(std::make_unique<Callbacks>(*this, preprocessor));
    preprocessor.setTokenWatcher(
        [this](const clang::Token &token) { onToken(const_cast<clang::Token &>(token)); });
  }
  return std::make_unique<Consumer>(compiler, log_);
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
  if (head_) {
    followKernelHead(token);
  }
  if (!log_.errors.empty() && log_.errors.back().id == clang::diag::err_shared_var_init) {
    forgiveSharedConstructor();
  }
  // The parser has acted on a declaration by the time it asks for the token after the `;`.
  if (recent_[0] == tok::semi && errorsSeen_ != log_.errors.size()) {
    errorsSeen_ = log_.errors.size();
    poisonBrokenAliases(compiler_->getSema());
  }
  if (lacksTemplateKeyword(token)) {
    insertBefore(token, tok::kw_template, compiler_->getPreprocessor());
  }
  recent_ = {token.getKind(), recent_[0]};
}

/// Whether this is `convert` in `Traits<T>::convert<kWidth>(value)`, which nvcc takes for a call.
bool Dialect::lacksTemplateKeyword(const clang::Token &token) const {
  if (recent_ != std::array{tok::coloncolon, tok::greater} || token.isNot(tok::identifier)) {
    return false;
  }
  const clang::SourceManager &sources = compiler_->getSourceManager();
  const clang::DeclContext &scope = *compiler_->getSema().CurContext;
  if (!scope.isFunctionOrMethod() || !scope.isDependentContext() ||
      sources.isInSystemHeader(token.getLocation())) {
    return false;
  }
  static const llvm::Regex kArguments("^<[[:alnum:]_:, *]+>[(]");
  const auto [file, offset] = sources.getDecomposedSpellingLoc(token.getLocation());
  const llvm::StringRef rest = sources.getBufferData(file).substr(offset + token.getLength());
  return kArguments.match(rest.split('\n').first);
}

void Dialect::followKernelHead(const clang::Token &token) {
  headDepth_ += static_cast<int>(token.is(tok::l_paren)) - static_cast<int>(token.is(tok::r_paren));
  if (token.is(tok::identifier) && headDepth_ <= 0) {
    head_->name = token.getIdentifierInfo()->getName().str();
    head_->nameLocation = token.getLocation();
  } else if (token.isOneOf(tok::l_brace, tok::semi)) {
    // Parentheses that never close are an error too, but braces in an attribute are not a body.
    if (token.is(tok::l_brace) && head_->nameLocation.isValid()) {
      head_->body = token.getLocation();
      writtenKernels.push_back(std::move(*head_));
    }
    head_.reset();
  }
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
