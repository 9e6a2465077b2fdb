#include "smemlint/workflow/edits.h"

#include <clang/Tooling/Core/Replacement.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <tuple>

namespace smemlint::workflow {
namespace {

using llvm::StringRef;

std::vector<Edit> distinct(std::vector<Edit> edits) {
  const auto key = [](const Edit &edit) { return std::tie(edit.begin, edit.end, edit.text); };
  std::ranges::sort(edits, {}, key);
  edits.erase(std::ranges::unique(edits, {}, key).begin(), edits.end());
  return edits;
}

std::optional<size_t> offsetOf(StringRef text, const SourceLocation &place) {
  size_t start = 0;
  for (unsigned line = 1; line < place.line; ++line) {
    start = text.find('\n', start);
    if (start == StringRef::npos) {
      return std::nullopt;
    }
    ++start;
  }
  const size_t length = text.substr(start).split('\n').first.size();
  if (place.line == 0 || place.column == 0 || place.column - 1 > length) {
    return std::nullopt;
  }
  return start + place.column - 1;
}

/// `added` with the line end that `text` has at `offset`.
std::string withLineEnds(StringRef added, StringRef text, size_t offset) {
  const size_t next = text.find('\n', offset);
  const size_t end = next == StringRef::npos ? text.rfind('\n') : next;
  const bool crlf = end != StringRef::npos && text.take_front(end).ends_with('\r');
  std::string result;
  for (const char c : added) {
    if (c == '\n' && crlf && !result.ends_with('\r')) {
      result += '\r';
    }
    result += c;
  }
  return result;
}

std::optional<std::string> applyToText(StringRef text, const std::vector<Edit> &edits) {
  clang::tooling::Replacements replacements;
  for (const Edit &edit : edits) {
    const auto begin = offsetOf(text, edit.begin);
    const auto end = offsetOf(text, edit.end);
    if (!begin || !end || *end < *begin || edit.begin.file != edit.end.file ||
        llvm::errorToBool(replacements.add(clang::tooling::Replacement(
            edit.begin.file, *begin, *end - *begin, withLineEnds(edit.text, text, *begin))))) {
      return std::nullopt;
    }
  }
  return llvm::expectedToOptional(clang::tooling::applyAllReplacements(text, replacements));
}

} // namespace

std::optional<Buffers> applyEdits(std::vector<Edit> edits, const Buffers &buffers) {
  std::map<std::string, std::vector<Edit>> byFile;
  for (const Edit &edit : distinct(std::move(edits))) {
    byFile[edit.begin.file].push_back(edit);
  }
  Buffers patched;
  for (const auto &[file, fileEdits] : byFile) {
    const auto text = llvm::expectedToOptional(readFile(file, buffers));
    auto result = text ? applyToText(*text, fileEdits) : std::nullopt;
    if (!result) {
      return std::nullopt;
    }
    patched[file] = std::move(*result);
  }
  return patched;
}

unsigned lineAfter(const std::vector<Edit> &edits, const SourceLocation &place) {
  unsigned line = place.line;
  for (const Edit &edit : distinct(edits)) {
    if (edit.end.file == place.file && edit.end <= place) {
      line += llvm::count(edit.text, '\n') - (edit.end.line - edit.begin.line);
    }
  }
  return line;
}

} // namespace smemlint::workflow
