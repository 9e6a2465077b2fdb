#pragma once

#include "frontend/dialect.h"
#include "smemlint/frontend/parse.h"

namespace smemlint::frontend {

/// Fills in the kernels, findings and host facts of `unit` from a finished parse.
void readUnit(clang::CompilerInstance &compiler, const ParseRequest &request,
              const std::vector<CompileError> &errors,
              const std::vector<Dialect::WrittenKernel> &writtenKernels, ParsedUnit &unit);

} // namespace smemlint::frontend
