#pragma once

#include "smemlint/execute/sighting.h"

#include <string_view>

namespace smemlint::verdict {

/// The name of the first reason why a sighting is no fault; empty if there is none.
std::string_view excuseFor(const program::Program &program, const execute::Sighting &sighting);

} // namespace smemlint::verdict
