#pragma once

#include "frontend/device_code.h"
#include "frontend/finished_parse.h"

namespace smemlint::frontend {

/// Lists the kernels among the user's functions, and those of libraries that are made for the
/// user's code. Generates the unit's module for the ones that have no error in them.
void readKernels(const FinishedParse &parse, llvm::ArrayRef<clang::FunctionDecl *> functions,
                 DeviceCode &code, const host::HostFacts &hostFacts, ParsedUnit &unit);

} // namespace smemlint::frontend
