#pragma once

#include "smemlint/kernel/program.h"

#include <string>

namespace smemlint::kernel {

/// A listing for people and tests. Setting SMEMLINT_DUMP_PROGRAM prints it for every kernel.
std::string print(const Program &program);

} // namespace smemlint::kernel
