#include "frontend/kernels.h"

#include "frontend/file_system.h"
#include "smemlint/lower/lower.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTDiagnostic.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

namespace smemlint::frontend {
namespace {

using clang::FunctionDecl;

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

std::string displayName(const FunctionDecl &function) {
  clang::PrintingPolicy policy = function.getASTContext().getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  policy.AnonymousTagLocations = false;
  std::string name;
  llvm::raw_string_ostream stream(name);
  function.getNameForDiagnostic(stream, policy, /*Qualified=*/true);
  return name;
}

/// The instances that come from a template's text; explicit specializations have their own.
std::vector<const FunctionDecl *> instancesOf(const clang::FunctionTemplateDecl &pattern) {
  std::vector<const FunctionDecl *> instances;
  for (const FunctionDecl *instance : pattern.specializations()) {
    const FunctionDecl *definition = instance->getDefinition();
    const bool failed = instance->isInvalidDecl() && instance->getPointOfInstantiation().isValid();
    if (instance->isTemplateInstantiation() && (definition != nullptr || failed)) {
      instances.push_back(definition != nullptr ? definition : instance);
    }
  }
  return instances;
}

class KernelReader {
public:
  KernelReader(clang::CompilerInstance &compiler, DeviceCode &code, const ParseRequest &request)
      : compiler_(compiler), sources_(compiler.getSourceManager()), request_(request), code_(code) {
  }

  void add(const FunctionDecl &function) {
    const clang::FunctionTemplateDecl *pattern = function.getDescribedFunctionTemplate();
    const std::vector<const FunctionDecl *> instances =
        pattern != nullptr ? instancesOf(*pattern) : std::vector{&function};
    for (const FunctionDecl *instance : instances) {
      addInstance(*instance, function.getLocation());
    }
    if (instances.empty()) {
      addInstance(function, function.getLocation());
    }
  }

  std::vector<ParsedKernel> finish(const host::HostFacts &hostFacts) {
    if (!sound_.empty()) {
      lower(hostFacts);
    }
    return std::move(kernels_);
  }

private:
  struct SoundKernel {
    size_t index; ///< In kernels_.
    const FunctionDecl *function;
  };

  void addInstance(const FunctionDecl &function, clang::SourceLocation location) {
    KernelReport report{displayName(function), toSourceLocation(sources_, location)};
    if (request_.wantsKernel && !request_.wantsKernel(report.name)) {
      return;
    }
    const clang::Decl *pattern = function.getDescribedFunctionTemplate();
    if (const CompileError *error = pattern ? code_.errorIn(pattern->getSourceRange()) : nullptr) {
      report.status = KernelStatus::Skipped;
      report.reason = "does not compile: " + describe(error->report);
    } else if (function.isTemplated() && !function.isInvalidDecl()) {
      report.status = KernelStatus::Uninstantiated;
      report.reason = "nothing instantiates this template; --instantiate names an instance";
    } else if (const DeclSet parts = code_.partsOf(function);
               const auto damage = code_.findDamage(parts)) {
      report.status = KernelStatus::Skipped;
      report.reason = "does not compile: " + *damage;
    } else {
      parts_.insert_range(parts);
      sound_.push_back({kernels_.size(), &function});
    }
    kernels_.push_back({.report = std::move(report)});
  }

  void lower(const host::HostFacts &hostFacts) {
    CodeGenErrorLog log;
    clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(),
                                         compiler_.getDiagnosticOpts(), &log, false);
    log.engine = &diagnostics;
    diagnostics.setSourceManager(&sources_);
    diagnostics.SetArgToStringFn(&clang::FormatASTNodeDiagnosticArgument,
                                 &compiler_.getASTContext());
    llvm::LLVMContext llvmContext;
    const auto generator = clang::CreateLLVMCodeGen(
        diagnostics, request_.command.file, compiler_.getVirtualFileSystemPtr(),
        compiler_.getHeaderSearchOpts(), compiler_.getPreprocessorOpts(),
        compiler_.getCodeGenOpts(), llvmContext);
    const std::vector<std::string> symbols = generate(*generator);
    auto lowered =
        lower::lowerKernels(*generator->GetModule(), symbols, loweringOptions(*generator));

    DeviceCode generated(sources_, log.errors);
    for (const auto [sound, symbol, result] : llvm::zip_equal(sound_, symbols, lowered)) {
      ParsedKernel &kernel = kernels_[sound.index];
      if (const auto damage = log.errors.empty()
                                  ? std::nullopt
                                  : generated.findDamage(generated.partsOf(*sound.function))) {
        result = {.failure = "does not compile: " + *damage};
      }
      if (result.program) {
        result.program->clusterDims = clusterDimsOf(*sound.function);
      }
      adopt(kernel, std::move(result));
      if (const auto found = hostFacts.launches.find(symbol); found != hostFacts.launches.end()) {
        kernel.launches = found->second;
      }
    }
  }

  /// Clang leaves `__cluster_dims__` out of the IR for NVIDIA's GPUs.
  static std::optional<Dim3> clusterDimsOf(const FunctionDecl &kernel) {
    const auto *dims = kernel.getAttr<clang::CUDAClusterDimsAttr>();
    if (dims == nullptr) {
      return std::nullopt;
    }
    const auto extent = [&](const clang::Expr *size) -> uint32_t {
      const auto value =
          size != nullptr ? size->getIntegerConstantExpr(kernel.getASTContext()) : std::nullopt;
      return value ? std::max<uint32_t>(value->getZExtValue(), 1) : 1;
    };
    return Dim3{extent(dims->getX()), extent(dims->getY()), extent(dims->getZ())};
  }

  static void adopt(ParsedKernel &kernel, lower::LoweredKernel lowered) {
    if (!lowered.program) {
      kernel.report.status = KernelStatus::Skipped;
      kernel.report.reason = std::move(lowered.failure);
      return;
    }
    kernel.program = std::move(lowered.program);
    kernel.program->name = kernel.report.name;
    kernel.program->location = kernel.report.location;
  }

  /// Generates IR for the sound kernels and their parts, and for nothing else. Returns their
  /// symbols.
  std::vector<std::string> generate(clang::CodeGenerator &generator) const {
    generator.Initialize(compiler_.getASTContext());
    for (const clang::Decl *part : parts_) {
      const auto *variable = llvm::dyn_cast<clang::VarDecl>(part);
      const auto *function = llvm::dyn_cast<FunctionDecl>(part);
      if (variable != nullptr ? variable->isFileVarDecl()
                              : function != nullptr && function->doesThisDeclarationHaveABody()) {
        generator.HandleTopLevelDecl(clang::DeclGroupRef(const_cast<clang::Decl *>(part)));
      }
    }
    std::vector<std::string> symbols;
    for (const SoundKernel &kernel : sound_) {
      const clang::GlobalDecl global(kernel.function, clang::KernelReferenceKind::Kernel);
      generator.GetAddrOfGlobal(global, /*isForDefinition=*/false);
      symbols.push_back(generator.GetMangledName(global).str());
    }
    generator.HandleTranslationUnit(compiler_.getASTContext());
    return symbols;
  }

  lower::LoweringOptions loweringOptions(clang::CodeGenerator &generator) {
    lower::LoweringOptions options;
    options.isLibraryFile = [this](const std::string &path) { return isLibraryFile(path); };
    for (const clang::Decl *part : parts_) {
      const auto *variable = llvm::dyn_cast<clang::VarDecl>(part);
      if (variable != nullptr && variable->hasAttr<clang::CUDASharedAttr>() &&
          !variable->isTemplated()) {
        options.sharedVariables.push_back({generator.GetMangledName(variable).str(),
                                           variable->getNameAsString(),
                                           toSourceLocation(sources_, variable->getLocation())});
      }
    }
    for (const SoundKernel &kernel : sound_) {
      collectReturns(kernel.function->getBody(), options.kernelReturns);
    }
    return options;
  }

  void collectReturns(const clang::Stmt *statement, std::set<SourceLocation> &returns) const {
    if (statement == nullptr || llvm::isa<clang::Expr>(statement)) {
      return;
    }
    if (llvm::isa<clang::ReturnStmt>(statement)) {
      returns.insert(toSourceLocation(sources_, statement->getBeginLoc()));
    }
    for (const clang::Stmt *child : statement->children()) {
      collectReturns(child, returns);
    }
  }

  bool isLibraryFile(const std::string &path) {
    const auto [entry, isNew] = libraryFiles_.try_emplace(path);
    if (isNew) {
      const auto file = compiler_.getFileManager().getOptionalFileRef(path);
      clang::HeaderSearch &headers = compiler_.getPreprocessor().getHeaderSearchInfo();
      entry->second = path.starts_with(kBuiltinFolder) ||
                      (file && clang::SrcMgr::isSystem(headers.getFileDirFlavor(*file)));
    }
    return entry->second;
  }

  clang::CompilerInstance &compiler_;
  clang::SourceManager &sources_;
  const ParseRequest &request_;
  DeviceCode &code_;
  std::vector<ParsedKernel> kernels_;
  std::vector<SoundKernel> sound_;
  DeclSet parts_;
  llvm::StringMap<bool> libraryFiles_;
};

} // namespace

std::vector<ParsedKernel> readKernels(clang::CompilerInstance &compiler,
                                      llvm::ArrayRef<FunctionDecl *> functions, DeviceCode &code,
                                      const host::HostFacts &hostFacts,
                                      const ParseRequest &request) {
  KernelReader reader(compiler, code, request);
  for (const FunctionDecl *function : functions) {
    if (function->hasAttr<clang::CUDAGlobalAttr>()) {
      reader.add(*function);
    }
  }
  return reader.finish(hostFacts);
}

} // namespace smemlint::frontend
