#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

namespace smemlint {

/// Whether `file` lies in a folder where projects keep the code of others. Folders that also hold
/// the compiled file do not count: to its author, those are not third-party.
inline bool isThirdParty(llvm::StringRef file, llvm::StringRef compiledFile) {
  namespace path = llvm::sys::path;
  static constexpr llvm::StringLiteral kFolders[] = {
      "3rd_party",     "3rdparty",    "_deps",       "extern",     "external", "externals",
      "site-packages", "third-party", "third_party", "thirdparty", "vendor"};
  const auto own = std::mismatch(path::begin(file), path::end(file), path::begin(compiledFile),
                                 path::end(compiledFile));
  return std::any_of(own.first, path::end(file), [](llvm::StringRef folder) {
    return llvm::is_contained(kFolders, folder.lower());
  });
}

} // namespace smemlint
