#pragma once

#include "smemlint/analysis/analysis.h"

namespace smemlint::analysis {

/// Adds the device functions of a job's libraries to the unit's module, as `nvcc -rdc` would.
void linkLibraries(const Job &job, frontend::ParsedUnit &unit);

/// The symbols of the functions that the unit's module calls and does not define.
std::vector<std::string> undefinedFunctions(const frontend::ParsedUnit &unit);

} // namespace smemlint::analysis
