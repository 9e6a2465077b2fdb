#pragma once

#include <string>
#include <string_view>

namespace smemlint::report {

/// A source line as a terminal shows it, and a mark under one of its expressions.
struct Snippet {
  std::string text;
  std::string mark; ///< Spaces, then `^~~~`; empty if the column is unknown.
};

/// Expands tabs, and shortens a long line to the part around `column`, which counts bytes from 1.
Snippet makeSnippet(std::string_view line, unsigned column);

/// The length of the operator, or the name with its subscripts, calls and members, that starts
/// `text`.
size_t expressionLength(std::string_view text);

} // namespace smemlint::report
