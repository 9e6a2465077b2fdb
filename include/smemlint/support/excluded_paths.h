#pragma once

#include "smemlint/support/fields.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/GlobPattern.h>
#include <llvm/Support/Path.h>

#include <string>
#include <vector>

namespace smemlint {

/// Globs of files and folders below a directory. As in .gitignore, one with no inner slash matches
/// a name at any depth.
struct ExcludedPaths {
  std::string directory;
  std::vector<std::string> globs;

  /// Whether a glob matches the absolute path `file`, or a folder that holds it.
  [[nodiscard]] bool contains(llvm::StringRef file) const {
    if (!file.consume_front(directory == "/" ? directory : directory + "/")) {
      return false;
    }
    for (; !file.empty(); file = llvm::sys::path::parent_path(file)) {
      if (llvm::any_of(globs, [&](llvm::StringRef glob) { return matchesPath(glob, file); })) {
        return true;
      }
    }
    return false;
  }

  SMEMLINT_FIELDS(directory, globs)

private:
  static bool matchesPath(llvm::StringRef glob, llvm::StringRef path) {
    const auto matches = [](llvm::StringRef text, llvm::StringRef subject) {
      const auto pattern = llvm::expectedToOptional(llvm::GlobPattern::create(text));
      return pattern && pattern->match(subject);
    };
    glob = glob.rtrim('/');
    if (!glob.contains('/')) {
      return matches(glob, llvm::sys::path::filename(path));
    }
    glob.consume_front("./");
    return matches(glob.ltrim('/'), path) || (glob.consume_front("**/") && matches(glob, path));
  }
};

} // namespace smemlint
