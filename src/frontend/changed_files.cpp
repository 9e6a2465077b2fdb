#include "smemlint/frontend/changed_files.h"

#include "frontend/paths.h"
#include "frontend/source_tree.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetOperations.h>

namespace smemlint::frontend {

llvm::Expected<std::vector<CompileCommand>> resolveChangedFiles(const InputOptions &options) {
  InputOptions wider = options;
  wider.paths = {"."};
  std::vector<CompileCommand> commands;
  if (llvm::Error error = resolveInputs(wider).moveInto(commands)) {
    return error;
  }
  std::set<std::string> changed;
  for (const std::string &path : options.paths) {
    changed.insert(absolutePath(path));
  }
  SourceScanner scanner;
  std::set<std::string> unread = changed;
  // Host files stay: they are parsed only if they call a launch wrapper.
  std::erase_if(commands, [&](const CompileCommand &command) {
    if (command.hostOnly) {
      return false;
    }
    std::set<std::string> read = scanner.includedBy(command);
    read.insert(command.file);
    read.insert(command.companions.begin(), command.companions.end());
    llvm::set_subtract(unread, read);
    return !llvm::set_intersects(read, changed);
  });

  // A search passes over some folders, but no file with kernels that was named may be missed.
  wider.paths.clear();
  llvm::copy_if(unread, std::back_inserter(wider.paths), [&](const std::string &file) {
    return llvm::is_contained({FileKind::Cuda, FileKind::CudaFortran, FileKind::Module},
                              fileKind(file)) ||
           scanner.mentionsKernels(file);
  });
  if (!wider.paths.empty()) {
    llvm::Expected<std::vector<CompileCommand>> named = resolveInputs(wider);
    if (!named) {
      return named.takeError();
    }
    llvm::append_range(commands, *named);
  }
  return commands;
}

} // namespace smemlint::frontend
