#include "smemlint/report/source_files.h"

#include "report/characters.h"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

namespace smemlint::report {

Character takeCharacter(std::string_view &text) {
  const auto *begin = reinterpret_cast<const llvm::UTF8 *>(text.data());
  const llvm::UTF8 *next = begin;
  llvm::UTF32 codePoint = 0;
  Character character{text.substr(0, 1), std::nullopt};
  if (llvm::convertUTF8Sequence(&next, begin + text.size(), &codePoint, llvm::strictConversion) ==
      llvm::conversionOK) {
    character = {text.substr(0, next - begin), codePoint};
  }
  text.remove_prefix(character.bytes.size());
  return character;
}

void SourceFiles::add(const std::string &file, std::string_view text) {
  std::vector<std::string> &lines = lines_[file];
  lines.clear();
  for (size_t end = text.find_first_of("\r\n"); end != std::string_view::npos;
       end = text.find_first_of("\r\n")) {
    const size_t length = end + (text.substr(end, 2) == "\r\n" ? 2 : 1);
    lines.emplace_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  lines.emplace_back(text);
}

const std::vector<std::string> &SourceFiles::linesOf(const std::string &file) {
  if (!lines_.contains(file) && llvm::sys::fs::is_regular_file(file)) {
    if (const auto buffer = llvm::MemoryBuffer::getFile(file)) {
      add(file, (*buffer)->getBuffer());
    }
  }
  return lines_[file];
}

std::optional<std::string_view> SourceFiles::line(const std::string &file, unsigned number) {
  const std::vector<std::string> &lines = linesOf(file);
  if (number == 0 || number > lines.size()) {
    return std::nullopt;
  }
  return llvm::StringRef(lines[number - 1]).rtrim("\r\n");
}

unsigned SourceFiles::utf16Column(const SourceLocation &location) {
  const std::optional<std::string_view> text = line(location.file, location.line);
  if (!text || location.column == 0) {
    return std::max(location.column, 1U);
  }
  std::string_view before = text->substr(0, location.column - 1);
  if (location.line == 1 && before.starts_with(kByteOrderMark)) {
    before.remove_prefix(kByteOrderMark.size());
  }
  unsigned column = 1;
  while (!before.empty()) {
    column += takeCharacter(before).codePoint.value_or(0) > UINT16_MAX ? 2 : 1;
  }
  return column;
}

bool SourceFiles::usesCrlf(const std::string &file) {
  const std::vector<std::string> &lines = linesOf(file);
  return !lines.empty() && lines.front().ends_with("\r\n");
}

} // namespace smemlint::report
