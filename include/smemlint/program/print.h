#pragma once

#include "smemlint/program/program.h"

#include <string>

namespace smemlint::program {

/// A listing for people and tests. Setting SMEMLINT_DUMP_PROGRAM prints it for every kernel.
std::string print(const Program &program);

} // namespace smemlint::program
