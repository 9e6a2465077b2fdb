#pragma once

#include <llvm/ADT/StringRef.h>

#include <set>
#include <string>
#include <vector>

namespace smemlint::fortran {

/// The lines `first` to `last`.
struct Lines {
  unsigned first = 0;
  unsigned last = 0;

  [[nodiscard]] bool contains(unsigned line) const { return first <= line && line <= last; }
};

/// What can be told of free-form source without compiling it. Names are in lower case.
struct Outline {
  struct Procedure {
    std::string name;
    std::string writtenName;
    Lines lines;
    bool kernel = false;
  };
  struct Launch {
    std::string kernel;
    unsigned line = 0;
  };

  std::set<std::string> modules;     ///< Those that it defines.
  std::set<std::string> usedModules; ///< Those that it needs from other files.
  std::vector<Procedure> procedures; ///< The main program too. Inner ones come first.
  std::vector<Launch> launches;
  std::vector<Lines> statements;
  std::vector<Lines> useStatements;
  bool hasDeviceCode = false;
  bool includes = false; ///< It takes in other files.

  /// The least that can be left out, for an error at this line, without changing what the rest
  /// does: a `use`, a procedure or a declaration of a module.
  [[nodiscard]] Lines damagedBy(unsigned line) const;
};

Outline outlineOf(llvm::StringRef text);

/// `text` with these lines empty, but for those of the preprocessor.
std::string blanked(llvm::StringRef text, const std::vector<Lines> &ranges);

} // namespace smemlint::fortran
