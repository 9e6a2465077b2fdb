#pragma once

#include "frontend/flags.h"
#include "smemlint/frontend/parse.h"

#include <llvm/Support/Error.h>

#include <optional>
#include <string>
#include <vector>

namespace smemlint::frontend {

/// One entry of a compile_commands.json.
struct DatabaseEntry {
  std::string file; ///< Absolute. The database itself, if the entry names none.
  std::string directory;
  std::vector<std::string> arguments;   ///< The compiler first.
  std::vector<std::string> assignments; ///< To environment variables, before the compiler.
  std::string problem;                  ///< Why it cannot be used.

  /// Whether it is compiled as CUDA, as far as that shows without reading response files.
  [[nodiscard]] bool isCuda() const;
  /// What is wrong with the entry becomes the command's problems.
  [[nodiscard]] CompileCommand toCommand() const;

private:
  [[nodiscard]] llvm::StringRef compiler() const;
  [[nodiscard]] llvm::Expected<Flags> readFlags() const;
};

/// Adds flags to a command. Architectures among them replace the command's.
void applyFlags(CompileCommand &command, const Flags &flags);

/// The nearest compile_commands.json in `folder`, its parents, or a `build` folder of theirs.
std::optional<std::string> findDatabase(const std::string &folder);

/// The entries for C, C++, CUDA and Fortran files. `path` is the database, or its folder.
llvm::Expected<std::vector<DatabaseEntry>> readDatabase(const std::string &path);
llvm::Expected<std::vector<DatabaseEntry>> parseDatabase(llvm::StringRef text,
                                                         const std::string &database);

} // namespace smemlint::frontend
