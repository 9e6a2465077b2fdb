#pragma once

#include <clang/Lex/PPCallbacks.h>
#include <llvm/ADT/DenseSet.h>

#include <string>
#include <vector>

namespace smemlint::frontend {

/// Lists the system headers that a project's own headers include, for as long as each could have
/// been read before all of the project's code. The list ends at the main file's first token, inside
/// a declaration, and where a system header meets one of the project's macros.
class IncludeLog {
public:
  struct Entry {
    std::string directives; ///< That include this header and those before it.
    /// Of the project's tokens and macros so far. If reading the headers early leaves it the same,
    /// that has not changed what the project's code says.
    uint64_t digest = 0;

    bool operator==(const Entry &) const = default;
  };

  /// Leaves out the includes in the first `skippedBytes` of the main file.
  void attach(clang::Preprocessor &preprocessor, size_t skippedBytes);
  void onToken(const clang::Token &token);

  std::vector<Entry> entries;
  /// The size of the system headers that were read for the skipped includes, and for the entries.
  size_t leadingSystemBytes = 0;
  size_t listedSystemBytes = 0;

private:
  class Callbacks;
  enum class Owner : uint8_t { Smemlint, System, Project, MainFile };

  void absorb(llvm::StringRef text);
  void absorb(const clang::Token &token);

  Owner owner_ = Owner::Smemlint; ///< Of the file that is being read.
  llvm::DenseSet<const clang::IdentifierInfo *> projectMacros_;
  uint64_t digest_ = 0;
  int depth_ = 0;
  bool inDeclaration_ = false;
  bool ended_ = true;
};

} // namespace smemlint::frontend
