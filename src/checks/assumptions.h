#pragma once

#include "checks/fault.h"

namespace smemlint::checks {

/// Notes the launch that shows a fault, and the calls that lead to it.
void noteLaunch(Fault &fault);
/// What a message ends with to name the values that its fault needs; empty if it needs none.
std::string spellAssumption(const Fault &fault);

} // namespace smemlint::checks
