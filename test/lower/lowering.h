#pragma once

#include "smemlint/lower/lower.h"

#include <gtest/gtest.h>

namespace smemlint::lower {

/// Lowers `@k` from the text of a module. Files under /lib/ are library headers.
LoweredKernel tryLower(const std::string &text, SourceFacts options = {});

/// As tryLower, but expects a program, and checks all that program.h promises of one.
Program lower(const std::string &text, SourceFacts options = {});

std::vector<Instruction> all(const Program &program, Op op);

/// Those of `all` whose address is not a parameter.
std::vector<Instruction> accesses(const Program &program, Op op);

/// Runs straight-line integer code with these parameters, and returns the values that it stores.
std::vector<uint64_t> storedValues(const Program &program, const std::vector<uint64_t> &parameters);

} // namespace smemlint::lower
