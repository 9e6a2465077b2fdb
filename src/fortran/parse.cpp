#include "smemlint/fortran/parse.h"

#include "fortran/device/device_code.h"
#include "fortran/flang.h"
#include "fortran/host/host_code.h"
#include "fortran/host/launches.h"
#include "fortran/ir_tools.h"
#include "smemlint/modules/foreign_ir.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>

namespace smemlint::fortran {
namespace {

using frontend::ParsedKernel;
using frontend::ParsedUnit;

std::string describe(const InputError &error) {
  const SourceLocation &place = error.location;
  return llvm::StringRef(place.file).rsplit('/').second.str() +
         (place.line == 0 ? "" : ":" + std::to_string(place.line)) + ": " + error.message;
}

void dropJumpMarkers(llvm::Module &module) {
  for (llvm::Function &function : module) {
    for (llvm::CallInst *call : callsIn(function)) {
      if (calleeOf(*call) == marker::kKeepJump) {
        eraseCall(*call);
      }
    }
  }
}

/// Lets files be linked that each hold a main program, or helpers of the same name.
void prepareForLinking(llvm::Module &module) {
  if (llvm::Function *entry = module.getFunction("main")) {
    entry->eraseFromParent();
  }
  for (llvm::GlobalObject &symbol : module.global_objects()) {
    if (!symbol.isDeclaration() && symbol.hasExternalLinkage()) {
      symbol.setLinkage(llvm::GlobalValue::WeakODRLinkage);
    }
  }
}

class UnitReader {
public:
  UnitReader(const frontend::ParseRequest &request, Project project)
      : file_(request.command.file), project_(std::move(project)) {
    unit_.facts.language = program::Language::Fortran;
    unit_.neighbours = project_.searched;
  }

  llvm::Error compile(Flang &flang, llvm::LLVMContext &context) {
    for (const Source &source : project_.sources) {
      Compilation &result = compilations_.emplace_back(flang.compile(source, symbols_, context));
      unit_.dependencies.push_back(source.path);
      if (result.failure) {
        unit_.errors.push_back(*result.failure);
        unit_.errors.back().fatal = source.path == file_;
      } else {
        for (const Omission &omission : result.omissions) {
          unit_.errors.push_back(omission.cause);
        }
      }
      if (result.module == nullptr) {
        continue;
      }
      dropJumpMarkers(*result.module);
      prepareForLinking(*result.module);
      if (llvm::Function *program = result.module->getFunction("_QQmain")) {
        program->setName("_QQmain." + llvm::Twine(compilations_.size()));
        program->addFnAttr(kMainProgram);
      }
      if (llvm::Error error =
              modules::linkIr(unit_.module, std::move(result.module), source.path)) {
        return error;
      }
    }
    return llvm::Error::success();
  }

  ParsedUnit finish() && {
    if (unit_.module != nullptr) {
      const auto launches = readLaunches(*unit_.module, symbols_);
      normaliseDeviceCode(*unit_.module, symbols_);
      for (const auto &[symbol, kernel] : symbols_.kernels) {
        const auto found = launches.find(symbol);
        addKernel(symbol, kernel,
                  found != launches.end() ? found->second : std::vector<symbolic::Launch>{});
      }
    }
    addLostKernels();
    // Flang does not list what a file includes. With no dependencies, the result is not cached.
    if (llvm::any_of(project_.sources,
                     [](const Source &source) { return source.outline.includes; })) {
      unit_.dependencies.clear();
    }
    std::ranges::sort(unit_.kernels, {},
                      [](const ParsedKernel &kernel) { return kernel.report.location; });
    return std::move(unit_);
  }

private:
  [[nodiscard]] const Source *sourceAt(const std::string &path) const {
    const auto found = std::ranges::find(project_.sources, path, &Source::path);
    return found != project_.sources.end() ? &*found : nullptr;
  }

  void addKernel(const std::string &symbol, const Symbols::Kernel &kernel,
                 std::vector<symbolic::Launch> launches) {
    const llvm::Function *function = unit_.module->getFunction(symbol);
    if (function == nullptr || function->isDeclaration() || function->getSubprogram() == nullptr) {
      return;
    }
    ParsedKernel parsed{.report = {.name = function->getSubprogram()->getName().str(),
                                   .location = modules::locate(*function->getSubprogram())},
                        .symbol = symbol,
                        .launches = std::move(launches),
                        .clusterDims = kernel.cluster};
    const Source *source = sourceAt(parsed.report.location.file);
    const bool launchedHere = llvm::any_of(parsed.launches, [&](const symbolic::Launch &launch) {
      return (launch.callers.empty() ? launch.location : launch.callers.back()).file == file_;
    });
    if (source != nullptr && source->path != file_ && !launchedHere) {
      return;
    }
    addLostLaunches(parsed);
    if (source != nullptr) {
      for (const Outline::Procedure &procedure : source->outline.procedures) {
        if (procedure.kernel && procedure.lines.contains(parsed.report.location.line)) {
          parsed.report.name = procedure.writtenName;
        }
      }
    }
    unit_.facts.kernelReturns.merge(modules::findEarlyReturns(*function));
    unit_.kernels.push_back(std::move(parsed));
  }

  /// The error for which a line was not compiled; null if it was.
  [[nodiscard]] static const InputError *causeOfLoss(const Compilation &result, unsigned line) {
    for (const Omission &omission : result.omissions) {
      if (omission.lines.contains(line)) {
        return &omission.cause;
      }
    }
    return result.failure ? &*result.failure : nullptr;
  }

  void addLostLaunches(ParsedKernel &kernel) const {
    for (const auto &[source, result] : llvm::zip(project_.sources, compilations_)) {
      for (const Outline::Launch &launch : source.outline.launches) {
        const InputError *cause = causeOfLoss(result, launch.line);
        if (cause != nullptr && launch.kernel == kernel.report.name) {
          kernel.limits.push_back(
              {"unread-launch",
               {source.path, launch.line},
               "this launch is in code that does not compile: " + describe(*cause)});
        }
      }
    }
  }

  void addLostKernels() {
    const Source &source = *sourceAt(file_);
    const Compilation &result = compilations_[&source - project_.sources.data()];
    for (const Outline::Procedure &procedure : source.outline.procedures) {
      const bool read = llvm::any_of(unit_.kernels, [&](const ParsedKernel &kernel) {
        return kernel.report.location.file == file_ &&
               procedure.lines.contains(kernel.report.location.line);
      });
      if (!procedure.kernel || read) {
        continue;
      }
      const InputError *cause = causeOfLoss(result, procedure.lines.first);
      unit_.kernels.push_back(
          {.report = {procedure.writtenName,
                      {file_, procedure.lines.first},
                      cause != nullptr ? KernelStatus::Skipped : KernelStatus::Uninstantiated,
                      cause != nullptr ? "does not compile: " + describe(*cause)
                                       : "the preprocessor removes it"}});
    }
  }

  std::string file_;
  Project project_;
  std::vector<Compilation> compilations_; ///< One for each source.
  Symbols symbols_;
  ParsedUnit unit_;
};

llvm::Expected<ParsedUnit> read(const frontend::ParseRequest &request, llvm::LLVMContext &context) {
  llvm::Expected<Project> project = gatherSources(request);
  if (!project) {
    return project.takeError();
  }
  llvm::Expected<std::unique_ptr<Flang>> flang = Flang::start(request.command);
  if (!flang) {
    return flang.takeError();
  }
  UnitReader reader(request, std::move(*project));
  if (llvm::Error error = reader.compile(**flang, context)) {
    return error;
  }
  return std::move(reader).finish();
}

} // namespace

ParsedUnit parse(const frontend::ParseRequest &request, llvm::LLVMContext &context) {
  llvm::Expected<ParsedUnit> unit = read(request, context);
  if (!unit) {
    return {.errors = {{{request.command.file}, llvm::toString(unit.takeError()), /*fatal=*/true}}};
  }
  return std::move(*unit);
}

} // namespace smemlint::fortran
