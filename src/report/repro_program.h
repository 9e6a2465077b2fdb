#pragma once

#include "smemlint/report/report.h"

#include <string>
#include <string_view>
#include <vector>

namespace smemlint::report {

inline constexpr std::string_view kReproRuntimeName = "smemlint_repro.cuh";

/// The text of the header that every reproducer includes.
std::string_view reproRuntime();

/// The source of a finding's reproducer. `directives` define the user's macros and include the
/// user's source.
std::string reproProgram(const Finding &finding, const std::vector<std::string> &directives);

} // namespace smemlint::report
