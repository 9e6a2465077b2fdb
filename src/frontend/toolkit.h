#pragma once

#include <string>
#include <vector>

namespace smemlint::frontend {

/// The folders that nvcc would search for headers. Empty if `toolkit` is not a CUDA toolkit.
std::vector<std::string> toolkitIncludeFolders(const std::string &toolkit);

/// The folder whose `include` holds Clang's own headers; empty if they are not installed.
std::string clangResourceFolder();

} // namespace smemlint::frontend
