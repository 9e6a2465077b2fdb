#pragma once

#include "confirm/manifest.h"

namespace smemlint::confirm {

/// Builds and runs one finding's reproducer. Throws std::runtime_error if that cannot be done.
Verdict confirmFinding(const Reproducer &reproducer, const Toolchain &tools,
                       const Options &options);

} // namespace smemlint::confirm
