#pragma once

#include "smemlint/frontend/parse.h"

namespace smemlint::analysis {

/// Hands a request to the front end for its kind of input.
frontend::ParsedUnit runFrontEnd(const frontend::ParseRequest &request, llvm::LLVMContext &context);

} // namespace smemlint::analysis
