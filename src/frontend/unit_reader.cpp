#include "frontend/unit_reader.h"

#include "frontend/device_library.h"
#include "frontend/flags.h"
#include "frontend/kernels.h"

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
void addLostKernels(const FinishedParse &parse, const Functions &functions, ParsedUnit &unit) {
  const clang::SourceManager &sources = parse.compiler.getSourceManager();
  const ParseRequest &request = parse.request;
  llvm::DenseSet<clang::SourceLocation> parsed;
  for (const clang::FunctionDecl *function : functions) {
    if (function->hasAttr<clang::CUDAGlobalAttr>() && function->getBody() != nullptr) {
      parsed.insert(function->getBody()->getBeginLoc());
      parsed.insert(function->getLocation());
    }
  }
  for (const WrittenKernel &written : parse.dialect.writtenKernels) {
    if (parsed.contains(written.body) || parsed.contains(written.nameLocation) ||
        (request.wantsKernel && !request.wantsKernel(written.name))) {
      continue;
    }
    const SourceLocation body = toSourceLocation(sources, written.body);
    const InputError *cause = &parse.errors.front().report;
    for (const CompileError &error : parse.errors) {
      if (error.report.location.file == body.file && error.report.location <= body) {
        cause = &error.report;
      }
    }
    unit.kernels.push_back({{written.name, toSourceLocation(sources, written.nameLocation),
                             KernelStatus::Skipped, "does not compile: " + describe(*cause)}});
  }
}

/// A header that is included twice is left out the second time, though its kernels exist.
void addRemovedKernels(const RemovedCode &removed, ParsedUnit &unit) {
  std::set<std::pair<std::string, unsigned>> listed;
  for (const ParsedKernel &kernel : unit.kernels) {
    listed.emplace(kernel.report.location.file, kernel.report.location.line);
  }
  for (KernelReport &report : removed.kernels()) {
    if (listed.emplace(report.location.file, report.location.line).second) {
      unit.kernels.push_back({std::move(report)});
    }
  }
}

} // namespace

void readUnit(const FinishedParse &parse, ParsedUnit &unit) {
  const ParseRequest &request = parse.request;
  const std::vector<CompileError> &errors = parse.errors;
  clang::ASTContext &context = parse.compiler.getASTContext();
  const clang::SourceManager &sources = parse.compiler.getSourceManager();
  // First, because it loads the user's declarations from a precompiled header for all that follow.
  Functions functions;
  collectFunctions(context.getTranslationUnitDecl(), functions);
  DeviceCode code(sources, errors);
  readDeviceLibrary(parse, functions, code, unit);
  if (request.asLibrary) {
    return;
  }
  host::HostFacts facts = host::collectHostFacts(
      context, architectureNumber(request.command.architecture), request.callsFromOtherFiles);
  unit.externalCalls = std::move(facts.externalCalls);
  unit.openWrappers = std::move(facts.openWrappers);
  if (request.command.hostOnly) {
    return;
  }

  if (request.inspect) {
    unit.findings = request.inspect(context);
  }
  readKernels(parse, functions, code, facts, unit);
  if (!errors.empty()) {
    dropFindingsInBrokenCode(unit.findings, functions, code, sources);
    addLostKernels(parse, functions, unit);
    for (ParsedKernel &kernel : unit.kernels) {
      if (kernel.report.status == KernelStatus::Uninstantiated) {
        kernel.report.reason += " (its launch may be in code that does not compile: " +
                                describe(errors.front().report) + ")";
      }
    }
  }
  addRemovedKernels(parse.removed, unit);
}

} // namespace smemlint::frontend
