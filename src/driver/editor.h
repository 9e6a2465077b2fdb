#pragma once

#include "driver/exit_status.h"
#include "driver/options.h"

namespace smemlint::driver {

/// Runs the language server on the standard streams.
ExitStatus serveEditor(const Options &options);

} // namespace smemlint::driver
