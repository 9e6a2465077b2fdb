#pragma once

#include "driver/options.h"
#include "smemlint/report/report.h"

#include <string>

namespace smemlint::driver {

enum class ExitStatus : uint8_t { Clean = 0, Findings = 1, NotDone = 2 };

/// Why the job was not done; empty if it was.
std::string shortfall(const Report &report, const Options &options);

ExitStatus exitStatus(const Report &report, const Options &options);

} // namespace smemlint::driver
