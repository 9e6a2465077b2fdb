#include "checks/repairs/source_text.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>

#include <algorithm>

namespace smemlint::checks {
namespace {

std::string_view indentationOf(std::string_view line) {
  return line.substr(0, line.find_first_not_of(" \t"));
}

bool leadsIn(std::string_view line) {
  line.remove_prefix(indentationOf(line).size());
  return line.starts_with("//") || line.starts_with("#pragma");
}

} // namespace

SourceText::SourceText(std::string file, std::string text)
    : file_(std::move(file)), text_(std::move(text)), lineStarts_{0} {
  for (size_t end = text_.find('\n'); end != std::string::npos; end = text_.find('\n', end + 1)) {
    lineStarts_.push_back(end + 1);
  }
}

std::optional<uint32_t> SourceText::offsetOf(const SourceLocation &location) const {
  if (location.line == 0 || location.line > lineStarts_.size() || location.column == 0) {
    return std::nullopt;
  }
  return lineStarts_[location.line - 1] + location.column - 1;
}

SourceLocation SourceText::locate(uint32_t offset) const {
  const auto next = std::ranges::upper_bound(lineStarts_, offset);
  return {file_, static_cast<unsigned>(next - lineStarts_.begin()), offset - next[-1] + 1};
}

std::string SourceText::textOf(TextRange range) const {
  std::string text = text_.substr(range.begin, range.end - range.begin);
  std::erase(text, '\r');
  return text;
}

std::string_view SourceText::line(unsigned number) const {
  const std::string_view rest = std::string_view(text_).substr(lineStarts_[number - 1]);
  return rest.substr(0, rest.find('\n'));
}

bool SourceText::startsLine(const SourceLocation &place) const {
  return indentationOf(line(place.line)).size() + 1 == place.column;
}

std::vector<TextRange> SourceText::tokensIn(TextRange range) const {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
  language.LineComment = language.RawStringLiterals = true;
  const char *start = text_.c_str();
  clang::Lexer lexer({}, language, start, start + range.begin, start + text_.size());
  lexer.SetCommentRetentionState(true);
  std::vector<TextRange> tokens;
  clang::Token token{};
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
    const uint32_t end = lexer.getBufferLocation() - start;
    if (end > range.end) {
      break;
    }
    tokens.push_back({end - token.getLength(), end});
  }
  return tokens;
}

std::string SourceText::commentsIn(TextRange range) const {
  std::string comments;
  for (const TextRange token : tokensIn(range)) {
    const std::string text = textOf(token);
    if (text.starts_with("/*")) {
      comments += text + ' ';
    } else if (text.starts_with("//")) {
      comments += text + '\n' + std::string(indentationOf(line(locate(token.begin).line))) + "    ";
    }
  }
  return comments;
}

std::optional<TextRange> SourceText::findWord(TextRange range, std::string_view word) const {
  for (const TextRange token : tokensIn(range)) {
    if (textOf(token) == word) {
      const size_t blanks = indentationOf(std::string_view(text_).substr(token.end)).size();
      return TextRange{token.begin, static_cast<uint32_t>(token.end + blanks)};
    }
  }
  return std::nullopt;
}

std::string SourceText::freshName(const std::string &stem, unsigned taken) const {
  for (unsigned number = 1;; ++number) {
    std::string name = number == 1 ? stem : stem + std::to_string(number);
    if (!findWord({0, static_cast<uint32_t>(text_.size())}, name) && taken-- == 0) {
      return name;
    }
  }
}

Edit SourceText::replace(TextRange range, std::string text) const {
  return {locate(range.begin), locate(range.end), std::move(text)};
}

Edit SourceText::insertBefore(uint32_t offset, const std::vector<std::string> &statements,
                              uint32_t model) const {
  SourceLocation place = locate(offset);
  const bool ownLines = startsLine(place);
  const std::string indentation(indentationOf(line(locate(model).line)));
  std::string text;
  for (const std::string &statement : statements) {
    text += ownLines ? indentation + statement + '\n' : statement + ' ';
  }
  if (ownLines) {
    place.column = 1;
    while (text_[offset] != '}' && place.line > 1 && leadsIn(line(place.line - 1))) {
      --place.line;
    }
  }
  return {place, place, text};
}

Edit SourceText::replaceStatement(TextRange range, const std::vector<std::string> &statements,
                                  uint32_t model) const {
  Edit edit = insertBefore(range.begin, statements, model);
  edit.text.pop_back();
  edit.begin.line = locate(range.begin).line;
  edit.end = locate(range.end);
  return edit;
}

} // namespace smemlint::checks
