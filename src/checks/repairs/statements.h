#pragma once

#include "checks/kernel.h"

#include <optional>
#include <string>

namespace smemlint::checks {

/// Adds `statement` before the one at `place`. Unset unless that stands directly in a block.
std::optional<Edit> insertBeforeStatement(const Kernel &kernel, const SourceLocation &place,
                                          const std::string &statement);

} // namespace smemlint::checks
