#pragma once

#include "smemlint/report/report.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace smemlint::checks {

/// A file's tokens, without comments and directives, and enough of their nesting to find the
/// boundaries of statements. Macros are not expanded, so an edit built on this is only a candidate.
class SourceText {
public:
  SourceText(std::string file, std::string text);

  /// The token that covers a place.
  [[nodiscard]] std::optional<size_t> tokenAt(const SourceLocation &location) const;
  /// Empty past either end.
  [[nodiscard]] std::string_view spelling(size_t token) const;
  /// The text of the tokens [first, last], as written.
  [[nodiscard]] std::string between(size_t first, size_t last) const;
  [[nodiscard]] SourceLocation beginOf(size_t token) const;
  [[nodiscard]] SourceLocation endOf(size_t token) const;
  /// The next token with this spelling in the same statement, passing over brackets.
  [[nodiscard]] std::optional<size_t> findAhead(size_t token, std::string_view wanted) const;

  /// The first token of the expression statement that holds a token outside all brackets.
  [[nodiscard]] size_t expressionStart(size_t token) const;
  /// The first tokens of the statements that hold a token and stand directly in a block, from the
  /// innermost out to the function's body.
  [[nodiscard]] std::vector<size_t> enclosingStatements(size_t token) const;
  /// Adds a statement before a token that starts a statement or ends a block.
  [[nodiscard]] Edit insertBefore(size_t token, const std::string &statement) const;

private:
  static constexpr size_t kNoToken = SIZE_MAX;
  struct Token {
    size_t begin = 0;
    size_t end = 0;
    size_t parent = kNoToken;  ///< The bracket that it stands in.
    size_t partner = kNoToken; ///< Of a bracket.
  };

  void lex();
  void matchBrackets();
  [[nodiscard]] SourceLocation locate(size_t offset) const;
  [[nodiscard]] std::string_view line(unsigned number) const;
  [[nodiscard]] bool endsControlHeader(size_t token) const;
  [[nodiscard]] bool opensInnerBlock(size_t token) const;
  [[nodiscard]] bool startsStatement(size_t token) const;
  /// The token before one, or the opening bracket if that one closes a pair.
  [[nodiscard]] size_t stepBack(size_t token) const;

  std::string file_;
  std::string text_;
  std::vector<size_t> lineStarts_;
  std::vector<Token> tokens_;
};

/// An expression as an operand of `*` or of a unary operator.
std::string parenthesized(const std::string &expression);

} // namespace smemlint::checks
