#include "report/snippet.h"

#include "report/characters.h"
#include "smemlint/report/formats.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Unicode.h>

namespace smemlint::report {
namespace {

constexpr size_t kTabStop = 8;
constexpr size_t kContextBytes = 120; ///< Shown on each side of the mark's start.

bool isNamePart(char byte) { return llvm::isAlnum(byte) || byte == '_' || !llvm::isASCII(byte); }

/// Appends `bytes` to a line that is `width` cells wide, and returns its new width.
size_t appendCells(std::string &line, size_t width, std::string_view bytes) {
  while (!bytes.empty()) {
    const Character character = takeCharacter(bytes);
    const std::string shown = character.bytes == "\t"
                                  ? std::string(kTabStop - width % kTabStop, ' ')
                                  : printable(character.bytes);
    line += shown;
    width += std::max(llvm::sys::unicode::columnWidthUTF8(shown), 0);
  }
  return width;
}

} // namespace

size_t expressionLength(std::string_view text) {
  if (text.empty() || !isNamePart(text.front())) {
    return std::min(text.size(), text.find_first_not_of("+-<=>&|", 1));
  }
  size_t length = 0;
  unsigned depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    if (byte == '[' || byte == '(') {
      ++depth;
    } else if (depth > 0) {
      depth -= byte == ']' || byte == ')' ? 1 : 0;
    } else if (text.substr(at, 2) == "->" || text.substr(at, 2) == "::") {
      ++at;
    } else if (!isNamePart(byte) && byte != '.') {
      break;
    }
    length = depth == 0 ? at + 1 : length;
  }
  return length;
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const Character character = takeCharacter(text);
    const bool visible = character.codePoint &&
                         llvm::sys::unicode::isPrintable(static_cast<int>(*character.codePoint));
    shown += visible ? character.bytes : "\xEF\xBF\xBD";
  }
  return shown;
}

Snippet makeSnippet(std::string_view line, unsigned column) {
  const size_t start = std::min<size_t>(std::max(column, 1U) - 1, line.size());
  std::string_view before = line.substr(0, start);
  const std::string_view rest = line.substr(start, kContextBytes);
  if (before.starts_with(kByteOrderMark)) {
    before.remove_prefix(kByteOrderMark.size());
  }
  Snippet snippet;
  if (before.size() > kContextBytes) {
    before.remove_prefix(before.size() - kContextBytes);
    snippet.text = "...";
  }
  const size_t length = expressionLength(rest);
  const size_t markBegin = appendCells(snippet.text, snippet.text.size(), before);
  const size_t markEnd = appendCells(snippet.text, markBegin, rest.substr(0, length));
  appendCells(snippet.text, markEnd, rest.substr(length));
  if (start + rest.size() < line.size()) {
    snippet.text += "...";
  }
  if (column != 0) {
    snippet.mark = std::string(markBegin, ' ') + '^';
    snippet.mark.resize(std::max(markEnd, markBegin + 1), '~');
  }
  return snippet;
}

} // namespace smemlint::report
