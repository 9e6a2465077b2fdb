#pragma once

#include "smemlint/support/source_location.h"

#include <string>

namespace smemlint {

/// A shortcut that could hide a fault. docs/limits.md lists the kinds.
struct Limit {
  std::string kind;
  SourceLocation location;
  std::string message; ///< What was left out, and the remedy if there is one.

  auto operator<=>(const Limit &) const = default;
  SMEMLINT_FIELDS(kind, location, message)
};

} // namespace smemlint
