#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <map>
#include <string>

namespace smemlint::workflow {

/// Text that stands in for files, by absolute path.
using Buffers = std::map<std::string, std::string>;

llvm::Expected<std::string> readFile(const std::string &path, const Buffers &buffers = {});

/// Replaces the file, and keeps its owner, its permissions and all links to it. That takes one
/// step, unless it has hard links or an owner that cannot be given to a copy.
llvm::Error writeFile(const std::string &path, llvm::StringRef text);

/// Whether the name is one that CUDA, C++ or Fortran code has.
bool isSourceName(llvm::StringRef path);

/// The path of `name` in the nearest folder above `file` that has it, or an empty string.
std::string findAbove(llvm::StringRef file, llvm::StringRef name);

} // namespace smemlint::workflow
