#include "smemlint/frontend/parse.h"

#include "frontend/file_system.h"
#include "frontend/invocation.h"
#include "frontend/kernels.h"
#include "smemlint/checks/checks.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>

namespace smemlint::frontend {
namespace {

void collect(const clang::DeclContext &scope, std::vector<clang::FunctionDecl *> &functions) {
  for (clang::Decl *declaration : scope.noload_decls()) {
    if (declaration->getASTContext().getSourceManager().isInSystemHeader(
            declaration->getLocation())) {
      continue;
    }
    if (clang::FunctionDecl *function = declaration->getAsFunction()) {
      if (function->doesThisDeclarationHaveABody()) {
        functions.push_back(function);
      }
    } else if (const auto *inner = llvm::dyn_cast<clang::DeclContext>(declaration)) {
      collect(*inner, functions);
    }
  }
}

class Action : public clang::ASTFrontendAction {
public:
  Action(const ParseRequest &request, ErrorLog &log, ParsedUnit &unit)
      : request_(request), log_(log), unit_(unit) {}

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &,
                                                        llvm::StringRef) override {
    return std::make_unique<clang::ASTConsumer>();
  }

  void ExecuteAction() override {
    clang::CompilerInstance &compiler = getCompilerInstance();
    compiler.getPreprocessor().SetSuppressIncludeNotFoundError(true);
    compiler.createSema(clang::TU_Complete, nullptr);
    log_.sema = &compiler.getSema();
    ASTFrontendAction::ExecuteAction();
    log_.sema = nullptr;
    clang::ASTContext &context = compiler.getASTContext();
    std::vector<clang::FunctionDecl *> functions;
    collect(*context.getTranslationUnitDecl(), functions);
    unsigned architecture = 0;
    llvm::StringRef(request_.command.architecture).drop_front(3).consumeInteger(10, architecture);
    launch::HostFacts facts =
        launch::collectHostFacts(context, architecture, request_.callsFromOtherFiles);
    unit_.findings = checks::checkAst(context);
    const std::vector<CompileError> errors = log_.errors;
    unit_.kernels = readKernels(compiler, functions, errors, facts, request_);
    unit_.externalCalls = std::move(facts.externalCalls);
    unit_.openWrappers = std::move(facts.openWrappers);
  }

private:
  const ParseRequest &request_;
  ErrorLog &log_;
  ParsedUnit &unit_;
};

} // namespace

ParsedUnit parse(const ParseRequest &request) {
  ParsedUnit unit;
  auto invocation = makeInvocation(request.command, request.cudaPath);
  if (!invocation) {
    unit.errors.push_back({{request.command.file}, llvm::toString(invocation.takeError()), true});
    return unit;
  }
  const auto files = llvm::makeIntrusiveRefCnt<SourceFileSystem>(request.command.directory);
  for (const auto &[path, text] : request.buffers) {
    files->overlay(path, llvm::MemoryBuffer::getMemBufferCopy(text, path));
  }
  ErrorLog log;
  clang::CompilerInstance compiler(invocation->options);
  compiler.setVirtualFileSystem(files);
  compiler.createDiagnostics(&log, false);
  compiler.getDiagnostics().setFatalsAsError(true);
  Action action(request, log, unit);
  compiler.ExecuteAction(action);
  for (const CompileError &error : log.errors) {
    unit.errors.push_back(error.report);
  }
  unit.dependencies.assign(files->readFiles.begin(), files->readFiles.end());
  unit.absentFiles.assign(files->absentPaths.begin(), files->absentPaths.end());
  return unit;
}

} // namespace smemlint::frontend
