#pragma once

#include "checks/fault.h"

namespace smemlint::checks::capacity_exceeded {

void advise(const Kernel &kernel, Fault &fault);

} // namespace smemlint::checks::capacity_exceeded
