#include "analysis/device_linking.h"

#include "analysis/front_ends.h"

#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace smemlint::analysis {
namespace {

void mergeFacts(program::SourceFacts &facts, const program::SourceFacts &other) {
  llvm::append_range(facts.sharedVariables, other.sharedVariables);
  facts.isLibraryFile = [first = facts.isLibraryFile,
                         second = other.isLibraryFile](const std::string &path) {
    return (first && first(path)) || (second && second(path));
  };
}

} // namespace

void linkLibraries(const Job &job, frontend::ParsedUnit &unit) {
  if (unit.module == nullptr || job.libraries.empty()) {
    return;
  }
  llvm::LLVMContext &context = unit.module->getContext();
  // LLVM's own handler would end the process.
  context.setDiagnosticHandlerCallBack([](const llvm::DiagnosticInfo *, void *) {});
  for (const frontend::CompileCommand &command : job.libraries) {
    const frontend::ParsedUnit library = runFrontEnd({.command = command,
                                                      .cudaPath = job.request.cudaPath,
                                                      .cacheDirectory = job.request.cacheDirectory,
                                                      .buffers = job.request.buffers,
                                                      .asLibrary = true},
                                                     context);
    llvm::append_range(unit.dependencies, library.dependencies);
    llvm::append_range(unit.absentFiles, library.absentFiles);
    if (library.module == nullptr ||
        llvm::Linker::linkModules(*unit.module, llvm::CloneModule(*library.module),
                                  llvm::Linker::OverrideFromSrc)) {
      unit.notices.push_back("calls into " + command.file +
                             " are not followed: its device code cannot be linked");
    } else {
      mergeFacts(unit.facts, library.facts);
    }
  }
}

std::vector<std::string> undefinedFunctions(const frontend::ParsedUnit &unit) {
  std::vector<std::string> symbols;
  if (unit.module != nullptr) {
    for (const llvm::Function &function : *unit.module) {
      if (function.isDeclaration() && !function.isIntrinsic() && !function.use_empty()) {
        symbols.push_back(function.getName().str());
      }
    }
  }
  return symbols;
}

} // namespace smemlint::analysis
