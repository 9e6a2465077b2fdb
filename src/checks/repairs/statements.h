#pragma once

#include "checks/kernel.h"
#include "checks/repairs/outline.h"

#include <optional>
#include <string>

namespace smemlint::checks {

/// A place in a file whose syntax is known.
struct CodePlace {
  const FileOutline *file = nullptr;
  uint32_t offset = 0;

  explicit operator bool() const { return file != nullptr; }

  /// The innermost of a kind of construct around it; null if there is none.
  template <class Item> [[nodiscard]] const Item *in(std::vector<Item> FileOutline::*items) const {
    return file == nullptr ? nullptr : innermost(file->*items, offset);
  }
};

/// False for kernels of other languages, and for files without a function of the user's.
CodePlace codeAt(const Kernel &kernel, const SourceLocation &location);

/// A statement that stands directly in a block, or with an index past the last, the block's end.
struct StatementPlace {
  const FileOutline *file = nullptr;
  const FileOutline::Block *block = nullptr;
  size_t index = 0;

  [[nodiscard]] const FileOutline::Statement &statement() const { return block->statements[index]; }
  [[nodiscard]] StatementPlace next() const { return {file, block, index + 1}; }
  [[nodiscard]] uint32_t offset() const;
  [[nodiscard]] SourceLocation location() const { return file->text.locate(offset()); }
  [[nodiscard]] Edit insert(const std::vector<std::string> &statements) const;
};

/// The statements that hold a place, from the innermost out to the function's body.
std::vector<StatementPlace> statementsAround(CodePlace place);

/// The end of the block whose closing brace is at a place.
std::optional<StatementPlace> endOfBlock(CodePlace brace);

/// Adds `statement` before the one at `place`. Unset if a branch or a loop without braces holds it.
std::optional<Edit> insertBeforeStatement(const Kernel &kernel, const SourceLocation &place,
                                          const std::string &statement);

/// Whether a guard's condition can be evaluated again, anywhere in its body, with the same result.
bool staysTrue(const FileOutline &file, const FileOutline::Guard &guard);

/// Adds an edit to a fix. Insertions at one place are joined, in the order in which they come.
void addEdit(Fix &fix, Edit edit);

} // namespace smemlint::checks
