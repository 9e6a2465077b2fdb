#include "frontend/module_generator.h"

#include "frontend/device_variables.h"
#include "frontend/file_system.h"
#include "frontend/member_arrays.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTDiagnostic.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/IR/Module.h>

namespace smemlint::frontend {
namespace {

using clang::FunctionDecl;
using llvm::dyn_cast;

/// Keeps CodeGen's errors, and hides them from CodeGen, which would drop the whole module.
class CodeGenErrorLog : public ErrorLog {
public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &diagnostic) override {
    ErrorLog::HandleDiagnostic(level, diagnostic);
    engine->Reset(/*soft=*/true);
  }
  clang::DiagnosticsEngine *engine = nullptr;
};

void collectReturns(const clang::Stmt *statement, const clang::SourceManager &sources,
                    std::set<SourceLocation> &returns) {
  if (statement == nullptr || llvm::isa<clang::Expr>(statement)) {
    return;
  }
  if (llvm::isa<clang::ReturnStmt>(statement)) {
    returns.insert(toSourceLocation(sources, statement->getBeginLoc()));
  }
  for (const clang::Stmt *child : statement->children()) {
    collectReturns(child, sources, returns);
  }
}

program::SourceFacts describeSource(const DeclSet &parts, const clang::SourceManager &sources,
                                    clang::CodeGenerator &generator) {
  program::SourceFacts facts;
  std::set<std::string> libraryFiles;
  for (const clang::Decl *part : parts) {
    const auto *variable = dyn_cast<clang::VarDecl>(part);
    const auto *function = dyn_cast<FunctionDecl>(part);
    if (variable != nullptr && variable->hasAttr<clang::CUDASharedAttr>() &&
        !variable->isTemplated()) {
      facts.sharedVariables.push_back({generator.GetMangledName(variable).str(),
                                       variable->getNameAsString(),
                                       toSourceLocation(sources, variable->getLocation())});
    }
    if (function != nullptr && sources.isInSystemHeader(function->getLocation())) {
      libraryFiles.insert(toSourceLocation(sources, function->getLocation()).file);
    }
    if (function != nullptr && function->getReturnType()->isVoidType()) {
      collectReturns(function->getBody(), sources, facts.kernelReturns);
    }
  }
  facts.isLibraryFile = [files = std::move(libraryFiles)](const std::string &path) {
    return path.starts_with(kBuiltinFolder) || files.contains(path);
  };
  return facts;
}

/// Clang calls every `__constant__` variable constant, and lets the host write even a `constexpr`.
void markConstants(clang::CodeGenerator &generator, const DeclSet &parts, const DeclSet &fixed) {
  for (const clang::Decl *part : parts) {
    const auto *variable = dyn_cast<clang::VarDecl>(part);
    if (variable == nullptr || variable->isTemplated() || !variable->hasGlobalStorage()) {
      continue;
    }
    if (llvm::GlobalVariable *global = generator.GetModule()->getGlobalVariable(
            generator.GetMangledName(variable), /*AllowInternal=*/true)) {
      // A static local may get its value only when the code reaches it.
      global->setConstant(fixed.contains(part) &&
                          (global->isConstant() || variable->hasConstantInitialization()));
      global->setExternallyInitialized(false);
    }
  }
}

} // namespace

GeneratedModule generateModule(clang::CompilerInstance &compiler, llvm::LLVMContext &context,
                               llvm::ArrayRef<const FunctionDecl *> kernels, const DeclSet &parts,
                               const DeclSet &fixed) {
  CodeGenErrorLog log;
  clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), compiler.getDiagnosticOpts(),
                                       &log, false);
  log.engine = &diagnostics;
  diagnostics.setSourceManager(&compiler.getSourceManager());
  diagnostics.SetArgToStringFn(&clang::FormatASTNodeDiagnosticArgument, &compiler.getASTContext());
  const auto generator =
      clang::CreateLLVMCodeGen(diagnostics, compiler.getCodeGenOpts().MainFileName,
                               compiler.getVirtualFileSystemPtr(), compiler.getHeaderSearchOpts(),
                               compiler.getPreprocessorOpts(), compiler.getCodeGenOpts(), context);

  annotateMemberArrays(parts);
  generator->Initialize(compiler.getASTContext());
  for (const clang::Decl *part : parts) {
    const auto *variable = dyn_cast<clang::VarDecl>(part);
    const auto *function = dyn_cast<FunctionDecl>(part);
    if (variable != nullptr ? variable->isFileVarDecl()
                            : function != nullptr && function->doesThisDeclarationHaveABody()) {
      generator->HandleTopLevelDecl(clang::DeclGroupRef(const_cast<clang::Decl *>(part)));
    }
    // It may hold a function's address that only the host hands to a kernel.
    if (variable != nullptr && variable->isFileVarDecl() && isDeviceSymbol(*variable)) {
      generator->GetAddrOfGlobal(variable, /*isForDefinition=*/false);
    }
  }
  GeneratedModule generated;
  for (const FunctionDecl *function : kernels) {
    const clang::GlobalDecl kernel(function, clang::KernelReferenceKind::Kernel);
    generator->GetAddrOfGlobal(kernel, /*isForDefinition=*/false);
    generated.symbols.push_back(generator->GetMangledName(kernel).str());
  }
  generator->HandleTranslationUnit(compiler.getASTContext());

  markConstants(*generator, parts, fixed);
  generated.facts = describeSource(parts, compiler.getSourceManager(), *generator);
  generated.errors = std::move(log.errors);
  generated.module = generator->ReleaseModule();
  return generated;
}

} // namespace smemlint::frontend
