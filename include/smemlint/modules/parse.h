#pragma once

#include "smemlint/frontend/parse.h"

namespace llvm {
class LLVMContext;
} // namespace llvm

namespace smemlint::modules {

/// Reads a `NAME.smemlint.json`, the code that it names and the launches that it states.
frontend::ParsedUnit parse(const frontend::ParseRequest &request, llvm::LLVMContext &context);

} // namespace smemlint::modules
