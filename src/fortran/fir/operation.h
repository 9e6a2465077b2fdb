#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace smemlint::fortran {

using Words = llvm::SmallVector<llvm::StringRef, 8>;

/// One line of MLIR's generic form, in which every operation of every dialect is written alike:
///
///     %0 = "dialect.name"(%1, %2) <{key = value}> {key = value} : (type, type) -> type loc(...)
///
/// An operation with a region ends its first line at `({`, and goes on after `})` on a later one.
struct Operation {
  llvm::StringRef result; ///< `%0`, without the `:2` of one that has several.
  llvm::StringRef name;   ///< Empty for the line that ends a region.
  Words operands;
  Words entries; ///< Its properties and attributes, each as `key = value` or `key`.
  Words operandTypes;
  llvm::StringRef resultType; ///< `()` if there is none.
  llvm::StringRef location;   ///< With its `loc(...)`.

  [[nodiscard]] bool has(llvm::StringRef key) const;
  /// Empty if there is no such entry.
  [[nodiscard]] llvm::StringRef operator[](llvm::StringRef key) const;
  /// The numbers in an entry such as `array<i32: 1, 0>` or `#cuf.cluster_dims<x = 2 : i64, ...>`.
  [[nodiscard]] llvm::SmallVector<unsigned, 9> numbers(llvm::StringRef key) const;
};

/// Unset for a line that is no operation, such as the label of a block.
std::optional<Operation> parseOperation(llvm::StringRef line);

/// The items of a list, split at the commas that lie outside all brackets and strings.
Words splitList(llvm::StringRef list);

} // namespace smemlint::fortran
