#pragma once

#include "smemlint/report/report.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace smemlint::checks {

/// The bytes [begin, end) of a file. Empty for code that a macro's body spells.
struct TextRange {
  uint32_t begin = 0;
  uint32_t end = 0;

  [[nodiscard]] bool empty() const { return begin == end; }
  [[nodiscard]] bool contains(uint32_t offset) const { return begin <= offset && offset < end; }
  bool operator==(const TextRange &) const = default;
};

/// A file's text, and edits to it that follow its layout.
class SourceText {
public:
  SourceText(std::string file, std::string text);

  [[nodiscard]] std::optional<uint32_t> offsetOf(const SourceLocation &location) const;
  [[nodiscard]] SourceLocation locate(uint32_t offset) const;
  /// With lines that end in '\n'.
  [[nodiscard]] std::string textOf(TextRange range) const;
  /// The comments in a range, each followed by a space or by the end of its line.
  [[nodiscard]] std::string commentsIn(TextRange range) const;
  /// A keyword or name in a range, with the blanks after it.
  [[nodiscard]] std::optional<TextRange> findWord(TextRange range, std::string_view word) const;
  /// `stem`, with a number if the file has that word already or `taken` others were made.
  [[nodiscard]] std::string freshName(const std::string &stem, unsigned taken = 0) const;

  [[nodiscard]] Edit replace(TextRange range, std::string text) const;
  /// Adds statements before the code at `offset`, and above the comments and pragmas that lead in
  /// to it. They are indented like the line of `model`.
  [[nodiscard]] Edit insertBefore(uint32_t offset, const std::vector<std::string> &statements,
                                  uint32_t model) const;
  /// Puts statements in the place of one, indented likewise.
  [[nodiscard]] Edit replaceStatement(TextRange range, const std::vector<std::string> &statements,
                                      uint32_t model) const;

private:
  [[nodiscard]] bool startsLine(const SourceLocation &place) const;
  [[nodiscard]] std::string_view line(unsigned number) const;
  [[nodiscard]] std::vector<TextRange> tokensIn(TextRange range) const;

  std::string file_;
  std::string text_;
  std::vector<uint32_t> lineStarts_;
};

} // namespace smemlint::checks
