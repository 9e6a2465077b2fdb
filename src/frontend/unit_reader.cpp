#include "frontend/unit_reader.h"

#include "frontend/flags.h"
#include "frontend/kernels.h"
#include "smemlint/checks/checks.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Frontend/CompilerInstance.h>

namespace smemlint::frontend {
namespace {

using Functions = std::vector<clang::FunctionDecl *>;

/// Adds the functions that the user's files define in `declaration`, as they are written.
void collectFunctions(clang::Decl *declaration, Functions &functions) {
  if (declaration == nullptr || declaration->getASTContext().getSourceManager().isInSystemHeader(
                                    declaration->getLocation())) {
    return;
  }
  if (auto *function = llvm::dyn_cast<clang::FunctionDecl>(declaration)) {
    if (function->doesThisDeclarationHaveABody()) {
      functions.push_back(function);
    }
  } else if (const auto *pattern = llvm::dyn_cast<clang::TemplateDecl>(declaration)) {
    collectFunctions(pattern->getTemplatedDecl(), functions);
  } else if (const auto *guest = llvm::dyn_cast<clang::FriendDecl>(declaration)) {
    collectFunctions(guest->getFriendDecl(), functions);
  } else if (const auto *scope = llvm::dyn_cast<clang::DeclContext>(declaration)) {
    for (clang::Decl *member : scope->decls()) {
      collectFunctions(member, functions);
    }
  }
}

/// What Clang made of a function with an error in it is no ground for a finding.
void dropFindingsInBrokenCode(std::vector<Finding> &findings, const Functions &functions,
                              const DeviceCode &code, const clang::SourceManager &sources) {
  for (const clang::FunctionDecl *function : functions) {
    if (code.errorIn(function->getSourceRange()) == nullptr) {
      continue;
    }
    const SourceLocation begin = toSourceLocation(sources, function->getBeginLoc());
    const SourceLocation end = toSourceLocation(sources, function->getEndLoc());
    llvm::erase_if(findings, [&](const Finding &finding) {
      return begin <= finding.location && finding.location <= end;
    });
  }
}

/// Lists the kernels of which the parser kept nothing, or not that they are kernels.
void addLostKernels(const std::vector<Dialect::WrittenKernel> &writtenKernels,
                    const Functions &functions, const std::vector<CompileError> &errors,
                    const clang::SourceManager &sources, const ParseRequest &request,
                    ParsedUnit &unit) {
  llvm::DenseSet<clang::SourceLocation> parsed;
  for (const clang::FunctionDecl *function : functions) {
    if (function->hasAttr<clang::CUDAGlobalAttr>() && function->getBody() != nullptr) {
      parsed.insert(function->getBody()->getBeginLoc());
      parsed.insert(function->getLocation());
    }
  }
  for (const Dialect::WrittenKernel &written : writtenKernels) {
    if (parsed.contains(written.body) || parsed.contains(written.nameLocation) ||
        (request.wantsKernel && !request.wantsKernel(written.name))) {
      continue;
    }
    const SourceLocation body = toSourceLocation(sources, written.body);
    const InputError *cause = &errors.front().report;
    for (const CompileError &error : errors) {
      if (error.report.location.file == body.file && error.report.location <= body) {
        cause = &error.report;
      }
    }
    unit.kernels.push_back({{written.name, toSourceLocation(sources, written.nameLocation),
                             KernelStatus::Skipped, "does not compile: " + describe(*cause)}});
  }
}

} // namespace

void readUnit(clang::CompilerInstance &compiler, const ParseRequest &request,
              const std::vector<CompileError> &errors,
              const std::vector<Dialect::WrittenKernel> &writtenKernels, ParsedUnit &unit) {
  clang::ASTContext &context = compiler.getASTContext();
  const clang::SourceManager &sources = compiler.getSourceManager();
  // First, because it loads the user's declarations from a precompiled header for all that follow.
  Functions functions;
  collectFunctions(context.getTranslationUnitDecl(), functions);
  host::HostFacts facts = host::collectHostFacts(
      context, architectureNumber(request.command.architecture), request.callsFromOtherFiles);
  unit.externalCalls = std::move(facts.externalCalls);
  unit.openWrappers = std::move(facts.openWrappers);
  if (request.command.hostOnly) {
    return;
  }

  DeviceCode code(sources, errors);
  unit.findings = checks::checkAst(context);
  unit.kernels = readKernels(compiler, functions, code, facts, request);
  if (!errors.empty()) {
    dropFindingsInBrokenCode(unit.findings, functions, code, sources);
    addLostKernels(writtenKernels, functions, errors, sources, request, unit);
    for (ParsedKernel &kernel : unit.kernels) {
      if (kernel.report.status == KernelStatus::Uninstantiated) {
        kernel.report.reason += " (its launch may be in code that does not compile: " +
                                describe(errors.front().report) + ")";
      }
    }
  }
}

} // namespace smemlint::frontend
