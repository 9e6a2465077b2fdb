#include "checks/source_text.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>

#include <algorithm>

namespace smemlint::checks {
namespace {

bool isOneOf(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

std::string_view indentationOf(std::string_view line) {
  return line.substr(0, line.find_first_not_of(" \t"));
}

} // namespace

SourceText::SourceText(std::string file, std::string text)
    : file_(std::move(file)), text_(std::move(text)), lineStarts_{0} {
  for (size_t offset = 0; offset < text_.size(); ++offset) {
    if (text_[offset] == '\n') {
      lineStarts_.push_back(offset + 1);
    }
  }
  lex();
  matchBrackets();
}

void SourceText::lex() {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
  language.LineComment = language.RawStringLiterals = language.CUDA = true;
  const char *start = text_.c_str();
  clang::Lexer lexer(clang::SourceLocation(), language, start, start, start + text_.size());
  bool inDirective = false;
  clang::Token token{};
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
    if (token.isAtStartOfLine()) {
      inDirective = token.is(clang::tok::hash);
    }
    if (!inDirective) {
      const size_t end = lexer.getBufferLocation() - start;
      tokens_.push_back({end - token.getLength(), end});
    }
  }
}

void SourceText::matchBrackets() {
  size_t open = kNoToken;
  for (size_t token = 0; token < tokens_.size(); ++token) {
    if (open != kNoToken && isOneOf(spelling(token), {")", "]", "}"})) {
      tokens_[token].partner = open;
      tokens_[open].partner = token;
      open = tokens_[open].parent;
    }
    tokens_[token].parent = open;
    if (isOneOf(spelling(token), {"(", "[", "{"})) {
      open = token;
    }
  }
}

std::optional<size_t> SourceText::tokenAt(const SourceLocation &location) const {
  if (location.line == 0 || location.line > lineStarts_.size()) {
    return std::nullopt;
  }
  const size_t offset = lineStarts_[location.line - 1] + std::max(location.column, 1U) - 1;
  const size_t token = std::ranges::upper_bound(tokens_, offset, {}, &Token::end) - tokens_.begin();
  if (token == tokens_.size() || beginOf(token).line != location.line) {
    return std::nullopt;
  }
  return token;
}

std::string_view SourceText::spelling(size_t token) const {
  if (token >= tokens_.size()) {
    return {};
  }
  return std::string_view(text_).substr(tokens_[token].begin,
                                        tokens_[token].end - tokens_[token].begin);
}

std::string SourceText::between(size_t first, size_t last) const {
  if (first > last || last >= tokens_.size()) {
    return {};
  }
  std::string text = text_.substr(tokens_[first].begin, tokens_[last].end - tokens_[first].begin);
  std::erase(text, '\r');
  return text;
}

SourceLocation SourceText::locate(size_t offset) const {
  const auto next = std::ranges::upper_bound(lineStarts_, offset);
  return {file_, static_cast<unsigned>(next - lineStarts_.begin()),
          static_cast<unsigned>(offset - next[-1] + 1)};
}

SourceLocation SourceText::beginOf(size_t token) const { return locate(tokens_[token].begin); }

SourceLocation SourceText::endOf(size_t token) const { return locate(tokens_[token].end); }

std::string_view SourceText::line(unsigned number) const {
  const std::string_view rest = std::string_view(text_).substr(lineStarts_[number - 1]);
  return rest.substr(0, rest.find_first_of("\r\n"));
}

std::optional<size_t> SourceText::findAhead(size_t token, std::string_view wanted) const {
  for (; token < tokens_.size(); ++token) {
    if (spelling(token) == wanted) {
      return token;
    }
    if (isOneOf(spelling(token), {";", ")", "]", "}"})) {
      break;
    }
    if (tokens_[token].partner != kNoToken) {
      token = tokens_[token].partner;
    }
  }
  return std::nullopt;
}

size_t SourceText::stepBack(size_t token) const {
  return std::min(token - 1, tokens_[token - 1].partner);
}

bool SourceText::endsControlHeader(size_t token) const {
  if (spelling(token) != ")") {
    return isOneOf(spelling(token), {"else", "do"});
  }
  const size_t open = tokens_[token].partner;
  return isOneOf(spelling(open - 1), {"if", "for", "while", "switch", "constexpr"});
}

bool SourceText::opensInnerBlock(size_t token) const {
  return spelling(token) == "{" &&
         (endsControlHeader(token - 1) || isOneOf(spelling(token - 1), {";", "{", "}", ":"}));
}

bool SourceText::startsStatement(size_t token) const {
  const std::string_view before = spelling(token - 1);
  if (spelling(token) == "else") {
    return false;
  }
  if (before != "}") {
    return isOneOf(before, {";", "{", ""});
  }
  const size_t open = tokens_[token - 1].partner;
  return opensInnerBlock(open) && spelling(open - 1) != "do";
}

size_t SourceText::expressionStart(size_t token) const {
  while (token > 0 && !endsControlHeader(token - 1) &&
         !isOneOf(spelling(token - 1), {";", "{", "}", "(", "["})) {
    token = stepBack(token);
  }
  return token;
}

std::vector<size_t> SourceText::enclosingStatements(size_t token) const {
  std::vector<size_t> statements;
  while (tokens_[token].parent != kNoToken) {
    const size_t parent = tokens_[token].parent;
    if (spelling(parent) == "{") {
      while (!startsStatement(token)) {
        token = stepBack(token);
      }
      statements.push_back(token);
      if (!opensInnerBlock(parent)) {
        break;
      }
    }
    token = parent;
  }
  return statements;
}

Edit SourceText::insertBefore(size_t token, const std::string &statement) const {
  const SourceLocation begin = beginOf(token);
  const unsigned previousLine = token == 0 ? 0 : endOf(token - 1).line;
  std::string indentation(indentationOf(line(begin.line)));
  if (indentation.size() + 1 != begin.column) {
    return {begin, begin, statement + " "};
  }
  unsigned target = begin.line;
  if (spelling(token) == "}") {
    indentation = indentationOf(line(beginOf(tokens_[token].partner + 1).line));
  } else {
    // A statement keeps the comment and the `#pragma unroll` above it.
    const auto leadsIn = [&](std::string_view text) {
      text.remove_prefix(indentationOf(text).size());
      return text.starts_with("//") || text.starts_with("#pragma");
    };
    while (target > previousLine + 1 && leadsIn(line(target - 1))) {
      --target;
    }
  }
  const SourceLocation place{file_, target, 1};
  return {place, place, indentation + statement + "\n"};
}

std::string parenthesized(const std::string &expression) {
  const bool bindsTightly = expression.find_first_of("+-/%<>?|&^,") == std::string::npos;
  return bindsTightly ? expression : "(" + expression + ")";
}

} // namespace smemlint::checks
