#pragma once

#include "smemlint/workflow/files.h"

#include <llvm/Support/Error.h>

#include <map>
#include <set>
#include <string>

namespace smemlint::workflow {

/// The commit that a change started from, in the git repository of the working directory.
class BaseCommit {
public:
  /// The merge base of `revision` and HEAD; `revision` itself if a shallow clone has none.
  static llvm::Expected<BaseCommit> find(const std::string &revision);

  /// Whether the commit had this file, perhaps under another name.
  [[nodiscard]] bool has(const std::string &file) const;

  /// The commit's text of those `files` that differ now, and of source files that are gone.
  [[nodiscard]] llvm::Expected<Buffers> changedTexts(const std::set<std::string> &files) const;

private:
  llvm::Error readChanges();
  [[nodiscard]] std::string pathInRepository(const std::string &file) const;

  std::string commit_;
  std::string root_;
  std::set<std::string> files_;                ///< These three are relative to the root.
  std::map<std::string, std::string> changed_; ///< The former path, by the present one.
  std::set<std::string> gone_;
};

} // namespace smemlint::workflow
