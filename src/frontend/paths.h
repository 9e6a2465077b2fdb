#pragma once

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <string>

namespace smemlint::frontend {

/// `path` as seen from `directory`, or from the working directory, with no `.` or `..` left.
inline std::string absolutePath(llvm::StringRef path, llvm::StringRef directory = "") {
  llvm::SmallString<256> result(llvm::sys::path::is_absolute(path) ? "" : directory);
  llvm::sys::path::append(result, path);
  [[maybe_unused]] const std::error_code staysRelative = llvm::sys::fs::make_absolute(result);
  llvm::sys::path::remove_dots(result, /*remove_dot_dot=*/true);
  return std::string(result);
}

inline std::string parentPath(llvm::StringRef path) {
  return llvm::sys::path::parent_path(path).str();
}

} // namespace smemlint::frontend
