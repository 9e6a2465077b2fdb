#pragma once

#include "driver/exit_status.h"
#include "driver/options.h"

namespace smemlint::driver {

/// Analyses the inputs and writes the report.
llvm::Expected<ExitStatus> lint(const Options &options);

} // namespace smemlint::driver
