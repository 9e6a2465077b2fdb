#include "frontend/kernels.h"

#include "frontend/device_variables.h"
#include "frontend/module_generator.h"
#include "frontend/shared_use.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>

namespace smemlint::frontend {
namespace {

using clang::FunctionDecl;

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

/// Clang leaves `__cluster_dims__` out of the IR for NVIDIA's GPUs.
std::optional<Dim3> clusterDimsOf(const FunctionDecl &kernel) {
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

/// With those of the classes among them, as in `gemm<Tile<64, 32>>`, down to a small depth.
void addIntegers(llvm::ArrayRef<clang::TemplateArgument> arguments, std::vector<uint64_t> &integers,
                 unsigned depth = 3) {
  using clang::TemplateArgument;
  for (const TemplateArgument &argument : arguments) {
    if (argument.getKind() == TemplateArgument::Integral &&
        !argument.getIntegralType()->isBooleanType()) {
      integers.push_back(argument.getAsIntegral().extOrTrunc(64).getZExtValue());
    } else if (argument.getKind() == TemplateArgument::Pack) {
      addIntegers(argument.getPackAsArray(), integers, depth);
    } else if (argument.getKind() == TemplateArgument::Type && depth > 0) {
      if (const auto *instance = llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(
              argument.getAsType()->getAsCXXRecordDecl())) {
        addIntegers(instance->getTemplateArgs().asArray(), integers, depth - 1);
      }
    }
  }
}

void skip(ParsedKernel &kernel, const FunctionDecl &function, const std::string &error) {
  kernel.symbol.clear();
  kernel.report.status = KernelStatus::Skipped;
  kernel.report.reason = "does not compile: " + error;
  // What the error has dropped may use it.
  if (usesSharedMemory(function).value_or(false)) {
    kernel.report.usesShared = true;
  }
}

class KernelReader {
public:
  KernelReader(const FinishedParse &parse, DeviceCode &code, const host::HostFacts &hostFacts,
               ParsedUnit &unit)
      : parse_(parse), sources_(parse.compiler.getSourceManager()), code_(code),
        hostFacts_(hostFacts), unit_(unit) {}

  void addUsersKernel(const FunctionDecl &function) {
    const clang::FunctionTemplateDecl *pattern = function.getDescribedFunctionTemplate();
    const std::vector<const FunctionDecl *> instances =
        pattern != nullptr ? instancesOf(*pattern) : std::vector{&function};
    for (const FunctionDecl *instance : instances) {
      const clang::SourceLocation own =
          isUsers(function.getLocation()) ? clang::SourceLocation() : usersPlaceFor(*instance);
      addInstance(*instance, own.isValid() ? own : function.getLocation());
    }
    if (instances.empty()) {
      addInstance(function, function.getLocation());
    }
  }

  void addLibraryKernel(const FunctionDecl &instance) {
    if (const clang::SourceLocation own = usersPlaceFor(instance); own.isValid()) {
      addInstance(instance, own);
    }
  }

  void generate() {
    if (sound_.empty()) {
      return;
    }
    const bool holdsEveryCallTarget = code_.callsIndirectly(parts_) && addCallTargets();
    // A program that loads a module with no launch in it can write its variables by name.
    const DeclSet fixed =
        findFixedVariables(parts_, parse_.compiler.getASTContext(), parse_.removed,
                           isWholeProgram() && !hostFacts_.launches.empty());
    GeneratedModule generated =
        generateModule(parse_.compiler, parse_.context, sound_, parts_, fixed);
    DeviceCode code(sources_, generated.errors);
    for (const auto [function, index, symbol] :
         llvm::zip(sound_, soundIndexes_, generated.symbols)) {
      ParsedKernel &kernel = unit_.kernels[index];
      kernel.symbol = symbol;
      if (const auto found = hostFacts_.launches.find(symbol); found != hostFacts_.launches.end()) {
        kernel.launches = found->second;
      }
      if (const auto damage =
              generated.errors.empty() ? std::nullopt : code.findDamage(code.partsOf(*function))) {
        skip(kernel, *function, *damage);
      }
    }
    unit_.module = std::move(generated.module);
    unit_.facts = std::move(generated.facts);
    unit_.facts.holdsEveryCallTarget = holdsEveryCallTarget;
  }

private:
  [[nodiscard]] bool isUsers(clang::SourceLocation place) const {
    return place.isValid() && !sources_.isInSystemHeader(place) &&
           !parse_.request.excluded.contains(toSourceLocation(sources_, place).file);
  }

  /// Where to list a kernel that the user did not write: at the first function of the user's that
  /// it runs, or else where the user names it. Invalid if neither exists.
  clang::SourceLocation usersPlaceFor(const FunctionDecl &kernel) {
    clang::SourceLocation place = kernel.getPointOfInstantiation();
    for (const clang::Decl *part : code_.partsOf(kernel)) {
      const auto *function = llvm::dyn_cast<FunctionDecl>(part);
      if (function != nullptr && !function->isImplicit() && isUsers(function->getLocation())) {
        if (!llvm::isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(function)) {
          return function->getLocation();
        }
        place = function->getLocation();
      }
    }
    return isUsers(place) ? place : clang::SourceLocation();
  }

  [[nodiscard]] std::string conditionThatEmpties(const FunctionDecl &function) const {
    const auto *body = llvm::dyn_cast_or_null<clang::CompoundStmt>(function.getBody());
    return body != nullptr && body->body_empty()
               ? parse_.removed.conditionWithin(body->getSourceRange())
               : "";
  }

  void addInstance(const FunctionDecl &function, clang::SourceLocation location) {
    ParsedKernel kernel{{displayName(function), toSourceLocation(sources_, location)}};
    KernelReport &report = kernel.report;
    if (parse_.request.wantsKernel && !parse_.request.wantsKernel(report.name)) {
      unwanted_.push_back(&function);
      return;
    }
    const clang::Decl *pattern = function.getDescribedFunctionTemplate();
    if (const CompileError *error = pattern ? code_.errorIn(pattern->getSourceRange()) : nullptr) {
      skip(kernel, function, describe(error->report));
    } else if (function.isTemplated() && !function.isInvalidDecl()) {
      report.status = KernelStatus::Uninstantiated;
      report.reason = "nothing instantiates this template; --instantiate names an instance";
      report.usesShared = usesSharedMemory(function);
    } else if (const DeclSet parts = code_.partsOf(function);
               const auto damage = code_.findDamage(parts)) {
      skip(kernel, function, *damage);
    } else if (const std::string condition = conditionThatEmpties(function); !condition.empty()) {
      report.status = KernelStatus::Uninstantiated;
      report.reason = "its body is left out under " + condition;
    } else {
      kernel.clusterDims = clusterDimsOf(function);
      if (const clang::TemplateArgumentList *arguments = function.getTemplateSpecializationArgs()) {
        addIntegers(arguments->asArray(), kernel.templateArguments);
      }
      parts_.insert_range(parts);
      sound_.push_back(&function);
      soundIndexes_.push_back(unit_.kernels.size());
    }
    unit_.kernels.push_back(std::move(kernel));
  }

  /// A function's address can come from a device variable or from any other kernel, so these join
  /// the module. Returns whether that leaves no other source.
  bool addCallTargets() {
    DeclSet sources;
    collectDeviceSymbols(*parse_.compiler.getASTContext().getTranslationUnitDecl(), sources);
    sources.insert_range(llvm::make_filter_range(
        unwanted_, [](const FunctionDecl *kernel) { return !kernel->isTemplated(); }));
    for (const clang::Decl *source : sources) {
      if (const DeclSet parts = code_.partsOf(*source); !code_.findDamage(parts)) {
        parts_.insert_range(parts);
        if (const auto *kernel = llvm::dyn_cast<FunctionDecl>(source)) {
          sound_.push_back(kernel);
        }
      }
    }
    return isWholeProgram();
  }

  /// Whether no device code that could be linked with the kernels is out of sight.
  [[nodiscard]] bool isWholeProgram() const {
    const auto isInAnotherFile = [&](const clang::Decl *part) {
      const auto *function = llvm::dyn_cast<FunctionDecl>(part);
      return function != nullptr && !function->isDefined() && !function->isImplicit() &&
             !function->isPureVirtual() && !sources_.isInSystemHeader(function->getLocation());
    };
    return parse_.errors.empty() && unit_.errors.empty() &&
           !parse_.compiler.getPreprocessor().isMacroDefined("__CUDACC_RDC__") &&
           llvm::none_of(parts_, isInAnotherFile);
  }

  const FinishedParse &parse_;
  const clang::SourceManager &sources_;
  DeviceCode &code_;
  const host::HostFacts &hostFacts_;
  ParsedUnit &unit_;
  std::vector<const FunctionDecl *> sound_;
  std::vector<size_t> soundIndexes_; ///< In the unit's kernels, for those that are listed there.
  std::vector<const FunctionDecl *> unwanted_;
  DeclSet parts_;
};

} // namespace

void readKernels(const FinishedParse &parse, llvm::ArrayRef<FunctionDecl *> functions,
                 DeviceCode &code, const host::HostFacts &hostFacts, ParsedUnit &unit) {
  KernelReader reader(parse, code, hostFacts, unit);
  for (const FunctionDecl *function : functions) {
    if (function->hasAttr<clang::CUDAGlobalAttr>()) {
      reader.addUsersKernel(*function);
    }
  }
  for (const FunctionDecl *instance : parse.dialect.libraryKernels) {
    reader.addLibraryKernel(*instance);
  }
  reader.generate();
}

} // namespace smemlint::frontend
