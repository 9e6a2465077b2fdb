#pragma once

#include "smemlint/frontend/inputs.h"

namespace smemlint::frontend {

/// As resolveInputs, where the paths are files that have changed: the translation units in and
/// below the working directory that read any of them. There may be none.
llvm::Expected<std::vector<CompileCommand>> resolveChangedFiles(const InputOptions &options);

} // namespace smemlint::frontend
