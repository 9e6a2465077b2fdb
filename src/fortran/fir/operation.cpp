#include "fortran/fir/operation.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace smemlint::fortran {
namespace {

using llvm::StringRef;

/// The position of the first of `stops` that lies outside all brackets and strings, or the size.
size_t findOutside(StringRef text, StringRef stops) {
  int depth = 0;
  bool quoted = false;
  for (size_t index = 0; index < text.size(); ++index) {
    const char next = text[index];
    if (quoted || next == '"') {
      index += next == '\\' ? 1 : 0;
      quoted ^= next == '"';
    } else if (text.substr(index).starts_with("->")) {
      ++index;
    } else if (depth == 0 && stops.contains(next)) {
      return index;
    } else {
      depth +=
          (StringRef("([{<").contains(next) ? 1 : 0) - (StringRef(")]}>").contains(next) ? 1 : 0);
    }
  }
  return text.size();
}

/// If `text` begins with `open`, takes all up to the matching `close`, and returns the items
/// inside.
Words takeList(StringRef &text, StringRef open, StringRef close) {
  text = text.ltrim();
  if (!text.consume_front(open)) {
    return {};
  }
  const StringRef list = text.take_front(findOutside(text, close.take_front()));
  text = text.substr(list.size() + close.size());
  return splitList(list);
}

} // namespace

bool Operation::has(StringRef key) const {
  return llvm::any_of(entries, [&](StringRef entry) { return entry.split(" = ").first == key; });
}

StringRef Operation::operator[](StringRef key) const {
  for (const StringRef entry : entries) {
    if (const auto [name, value] = entry.split(" = "); name == key) {
      return value;
    }
  }
  return {};
}

llvm::SmallVector<unsigned, 9> Operation::numbers(StringRef key) const {
  Words words;
  llvm::SplitString((*this)[key], words, " <>,");
  llvm::SmallVector<unsigned, 9> found;
  for (const StringRef word : words) {
    if (unsigned number = 0; llvm::to_integer(word, number, 10)) {
      found.push_back(number);
    }
  }
  return found;
}

std::optional<Operation> parseOperation(StringRef line) {
  Operation operation;
  line = line.trim();
  if (line.starts_with("%")) {
    std::tie(operation.result, line) = line.split(" = ");
    operation.result = operation.result.split(':').first;
  }
  if (line.consume_front("\"")) {
    std::tie(operation.name, line) = line.split('"');
    operation.operands = takeList(line, "(", ")");
    takeList(line, "[", "]");
    operation.entries = takeList(line, "<{", "}>");
  } else if (!line.consume_front("})")) {
    return std::nullopt;
  }
  llvm::append_range(operation.entries, takeList(line, "{", "}"));
  if (line = line.ltrim(); line.consume_front(":")) {
    operation.operandTypes = takeList(line, "(", ")");
    line.consume_front(" -> ");
    operation.resultType = line.take_front(findOutside(line, " "));
    operation.location = line.substr(operation.resultType.size()).trim();
    if (operation.operandTypes.size() != operation.operands.size() && !operation.name.empty()) {
      return std::nullopt;
    }
  } else {
    // The types of an operation with regions follow the last of them.
    operation.operandTypes.resize(operation.operands.size());
  }
  return operation;
}

Words splitList(StringRef list) {
  Words items;
  while (!list.trim().empty()) {
    const size_t end = findOutside(list, ",");
    items.push_back(list.take_front(end).trim());
    list = list.substr(end + 1);
  }
  return items;
}

} // namespace smemlint::fortran
