#pragma once

#include "smemlint/execute/sighting.h"

#include <string_view>

namespace smemlint::verdict {

/// The name of the first reason why a sighting is no fault; empty if there is none.
std::string_view excuseFor(const program::Program &program, const execute::Sighting &sighting);

/// Whether the toolkit's own code accesses memory that is reserved for it, as the groups of more
/// than one warp do.
bool isToolkitScratch(const program::Program &program, uint32_t instruction, uint32_t object);

} // namespace smemlint::verdict
