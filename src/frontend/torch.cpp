#include "frontend/torch.h"

#include "frontend/paths.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

namespace smemlint::frontend {
namespace {

namespace fs = llvm::sys::fs;

std::string environment(const char *name) { return llvm::sys::Process::GetEnv(name).value_or(""); }

/// Python is not run: that would cost more than a parse, and run code from the project's folder.
std::vector<std::string> pythonPrefixes() {
  std::vector<std::string> prefixes{environment("VIRTUAL_ENV"), environment("CONDA_PREFIX")};
  if (const auto python = llvm::sys::findProgramByName("python3")) {
    llvm::SmallString<256> real;
    prefixes.push_back(parentPath(parentPath(*python)));
    prefixes.push_back(fs::real_path(*python, real) ? "" : parentPath(parentPath(real)));
  }
  prefixes.insert(prefixes.end(), {environment("HOME") + "/.local", "/usr/local", "/usr"});
  llvm::erase(prefixes, "");
  return prefixes;
}

/// The folders named `python3*` in `subfolder` of each prefix.
std::vector<std::string> pythonFolders(const char *subfolder) {
  std::vector<std::string> folders;
  for (const std::string &prefix : pythonPrefixes()) {
    const size_t first = folders.size();
    std::error_code error;
    for (fs::directory_iterator entry(prefix + subfolder, error), end; !error && entry != end;
         entry.increment(error)) {
      if (llvm::sys::path::filename(entry->path()).starts_with("python3")) {
        folders.push_back(entry->path());
      }
    }
    llvm::sort(folders.begin() + first, folders.end());
  }
  return folders;
}

std::vector<std::string> packageFolders() {
  std::vector<std::string> folders;
  const std::string searchPath = environment("PYTHONPATH");
  for (const llvm::StringRef folder : llvm::split(searchPath, ':')) {
    if (!folder.empty()) {
      folders.push_back(absolutePath(folder));
    }
  }
  for (const std::string &library : pythonFolders("/lib")) {
    folders.insert(folders.end(), {library + "/site-packages", library + "/dist-packages"});
  }
  return folders;
}

} // namespace

bool holdsTorchHeaders(const std::string &folder) {
  return folder.starts_with("/") && fs::exists(folder + "/c10/macros/Macros.h");
}

std::vector<std::string> installedTorchFolders() {
  for (const std::string &packages : packageFolders()) {
    const std::string include = packages + "/torch/include";
    // A build for the CPU lacks this generated header, which all of its CUDA headers need.
    if (fs::exists(include + "/c10/cuda/impl/cuda_cmake_macros.h")) {
      std::vector<std::string> folders{include, include + "/torch/csrc/api/include"};
      llvm::append_range(folders, pythonFolders("/include"));
      return folders;
    }
  }
  return {};
}

} // namespace smemlint::frontend
