#pragma once

#include "smemlint/frontend/parse.h"

namespace llvm {
class LLVMContext;
} // namespace llvm

namespace smemlint::fortran {

/// Has Flang compile a file of CUDA Fortran, with the modules that it uses and the files that
/// launch its kernels. Returns the kernels that it defines or launches.
frontend::ParsedUnit parse(const frontend::ParseRequest &request, llvm::LLVMContext &context);

} // namespace smemlint::fortran
