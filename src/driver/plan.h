#pragma once

#include "driver/options.h"
#include "smemlint/workflow/config.h"

#include <string>
#include <vector>

namespace smemlint::driver {

/// Absolute and free of `..`.
std::string absolutePath(const std::string &path);

std::vector<std::string> ruleNames();

/// One job for each translation unit of this shard that its configuration does not exclude. The
/// command line wins over the configuration.
llvm::Expected<std::vector<Job>> planJobs(const Options &options, workflow::ConfigFinder &configs);

} // namespace smemlint::driver
