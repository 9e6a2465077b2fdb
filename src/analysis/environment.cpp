#include "smemlint/analysis/analysis.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <cstdlib>

namespace smemlint::analysis {

std::string defaultCacheDirectory() {
  llvm::SmallString<256> path;
  if (const char *chosen = std::getenv("SMEMLINT_CACHE_DIR")) {
    path = chosen;
  } else if (llvm::sys::path::cache_directory(path)) {
    llvm::sys::path::append(path, "smemlint");
  }
  return path.empty() || llvm::sys::fs::make_absolute(path) ? std::string() : std::string(path);
}

std::string_view version() { return SMEMLINT_VERSION; }

} // namespace smemlint::analysis
