#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <map>
#include <string>

namespace smemlint::workflow {

/// Text that stands in for files, by absolute path.
using Buffers = std::map<std::string, std::string>;

llvm::Expected<std::string> readFile(const std::string &path, const Buffers &buffers = {});

/// Replaces the file whole or not at all. Its permissions, and a link that leads to it, are kept.
llvm::Error writeFile(const std::string &path, llvm::StringRef text);

/// Whether the name is one that CUDA or C++ code has.
bool isSourceName(llvm::StringRef path);

/// The path of `name` in the nearest folder above `file` that has it, or an empty string.
std::string findAbove(llvm::StringRef file, llvm::StringRef name);

} // namespace smemlint::workflow
