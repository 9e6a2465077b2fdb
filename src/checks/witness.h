#pragma once

#include "checks/fault.h"

namespace smemlint::checks {

/// The run that shows a fault.
Witness witnessOf(const Kernel &kernel, const Fault &fault);

/// Notes the fault's launch and its callers.
void noteLaunch(Fault &fault);

/// " (assuming n = 96)" for a fault that rests on an assumption; else empty.
std::string spellAssumption(const Fault &fault, const Witness &witness);

} // namespace smemlint::checks
