#pragma once

#include "frontend/compiler_macros.h"

#include <clang/Lex/Token.h>

#include <map>
#include <set>

namespace clang {
class CompilerInstance;
} // namespace clang

namespace smemlint::frontend {

class SourceFileSystem;

/// Changes to the text of the files of one parse. None adds or removes a line.
class SourceEdits {
public:
  SourceEdits(const clang::CompilerInstance &compiler, const CompilerIdentity &identity,
              std::string directory)
      : compiler_(compiler), identity_(identity), directory_(std::move(directory)) {}

  /// The raw token in which `place` is spelt, in an array that has an `eof` at both ends. Null if
  /// it is in no file, or in one of the platform's.
  const clang::Token *tokenAt(clang::SourceLocation place);

  /// Keeps the columns of what follows, unless `text` is longer than the token.
  void replace(const clang::Token &token, std::string text);
  void insertBefore(const clang::Token &token, std::string text);
  void insertAfter(const clang::Token &token, std::string text);

  [[nodiscard]] bool empty() const { return changes_.empty(); }
  /// The new text of each file that has changed, by absolute path.
  [[nodiscard]] std::map<std::string, std::string> apply(SourceFileSystem &files) const;

private:
  struct Change {
    unsigned offset = 0;
    unsigned length = 0;
    std::string text;

    auto operator<=>(const Change &) const = default;
  };

  void add(clang::SourceLocation place, unsigned length, std::string text);

  const clang::CompilerInstance &compiler_;
  const CompilerIdentity &identity_;
  std::string directory_; ///< The parse's working directory.
  std::map<clang::FileID, std::vector<clang::Token>> tokens_;
  std::map<std::string, std::set<Change>> changes_; ///< Each instance of a template repeats them.
};

/// Whether a raw token is the identifier or keyword `word`.
inline bool isWord(const clang::Token &token, llvm::StringRef word) {
  return token.is(clang::tok::raw_identifier) && token.getRawIdentifier() == word;
}

/// The `)` that matches the `(` at `open`, or else the `eof`.
const clang::Token *closingParenthesis(const clang::Token *open);

} // namespace smemlint::frontend
