#pragma once

#include "driver/exit_status.h"
#include "driver/options.h"

namespace smemlint::driver {

/// Analyses the inputs, or reads the reports to merge. Then sets aside what a baseline or an
/// earlier commit already had, and makes or verifies fixes.
llvm::Expected<Outcome> gather(const Options &options);

} // namespace smemlint::driver
