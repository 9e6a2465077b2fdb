#pragma once

#include "smemlint/frontend/parse.h"

#include <llvm/Support/Error.h>

#include <optional>
#include <string>
#include <vector>

namespace smemlint::frontend {

/// One entry of a compile_commands.json.
struct DatabaseEntry {
  std::string file; ///< Absolute.
  std::string directory;
  std::vector<std::string> arguments; ///< The compiler first.

  /// Whether it is compiled as CUDA, as far as that shows without reading response files.
  [[nodiscard]] bool isCuda() const;
  [[nodiscard]] llvm::Expected<CompileCommand> toCommand() const;
};

/// The nearest compile_commands.json in `folder`, its parents, or a `build` folder of theirs.
std::optional<std::string> findDatabase(const std::string &folder);

/// The entries for C, C++ and CUDA files. `path` is the database, or its folder.
llvm::Expected<std::vector<DatabaseEntry>> readDatabase(const std::string &path);

} // namespace smemlint::frontend
