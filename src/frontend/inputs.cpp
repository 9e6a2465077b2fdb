#include "smemlint/frontend/inputs.h"

#include "frontend/paths.h"

namespace smemlint::frontend {

llvm::Error addFlags(CompileCommand &command, const std::vector<std::string> &flags) {
  for (const llvm::StringRef flag : flags) {
    if (flag.starts_with("-arch=")) {
      command.architecture = flag.drop_front(6).str();
    } else if (flag.starts_with("-I") && flag.size() > 2) {
      command.flags.push_back("-I" + absolutePath(flag.drop_front(2), command.directory));
    } else {
      command.flags.push_back(flag.str());
    }
  }
  return llvm::Error::success();
}

llvm::Expected<std::vector<CompileCommand>> resolveInputs(const InputOptions &options) {
  std::vector<CompileCommand> commands;
  for (const std::string &path : options.paths) {
    if (!llvm::sys::fs::is_regular_file(path)) {
      return llvm::createStringError("cannot read '" + path + "': no such file");
    }
    CompileCommand command{absolutePath(path), absolutePath(".")};
    if (llvm::Error error = addFlags(command, options.extraFlags)) {
      return error;
    }
    commands.push_back(std::move(command));
  }
  return commands;
}

} // namespace smemlint::frontend
