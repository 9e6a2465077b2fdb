#pragma once

#include "smemlint/support/fields.h"

#include <compare>
#include <string>

namespace smemlint {

/// A place in a file. Lines and columns start at 1, columns count bytes, and 0 means unknown.
struct SourceLocation {
  std::string file; ///< Absolute and free of `..` until a report is printed.
  unsigned line = 0;
  unsigned column = 0;

  auto operator<=>(const SourceLocation &) const = default;

  SMEMLINT_FIELDS(file, line, column)
};

} // namespace smemlint
