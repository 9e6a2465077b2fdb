#pragma once

#include "smemlint/frontend/parse.h"

#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace smemlint::frontend {

struct InputOptions {
  std::vector<std::string> paths;         ///< Files, headers and folders; empty for a database's.
  std::string buildDirectory;             ///< `-p`; empty to look for a database.
  std::vector<std::string> extraFlags;    ///< nvcc's or Clang's, from after `--`.
  std::vector<std::string> architectures; ///< `--arch`
  bool fromEditor = false; ///< The paths are open files, which need not be on disk yet.
};

/// The translation units to parse, in a fixed order. An error is one line for the user.
llvm::Expected<std::vector<CompileCommand>> resolveInputs(const InputOptions &options);

/// The `.cu` files that lie directly in a folder, sorted.
std::vector<std::string> listCudaFiles(const std::string &folder);

/// How many leading folders two paths have in common.
size_t sharedDepth(llvm::StringRef left, llvm::StringRef right);

/// Adds nvcc's or Clang's flags to a command.
llvm::Error addFlags(CompileCommand &command, const std::vector<std::string> &flags);

/// The CUDA toolkit at `requested`, or if that is empty, one found in the usual places.
llvm::Expected<std::string> findToolkit(const std::string &requested);

} // namespace smemlint::frontend
