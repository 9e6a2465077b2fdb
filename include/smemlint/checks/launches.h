#pragma once

#include "smemlint/checks/checks.h"

namespace smemlint::checks {

/// Not a rule. Among a job's checks it asks for listLaunches, and it names that function's results.
inline constexpr std::string_view kLaunchRule = "launch";

/// For each launch of a kernel, a note whose witness is the launch's first scenario.
std::vector<Finding> listLaunches(const KernelContext &context,
                                  const std::vector<verdict::Observation> &observations);

/// The launches that host code makes, for a kernel's report; each once.
std::vector<LaunchReport> summarizeLaunches(const std::vector<symbolic::Launch> &launches);

} // namespace smemlint::checks
