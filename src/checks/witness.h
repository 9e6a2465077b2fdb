#pragma once

#include "checks/fault.h"

namespace smemlint::checks {

/// The run that shows a fault.
Witness witnessOf(const Kernel &kernel, const Fault &fault);

} // namespace smemlint::checks
