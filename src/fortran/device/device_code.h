#pragma once

#include "fortran/markers.h"

namespace llvm {
class Module;
} // namespace llvm

namespace smemlint::fortran {

/// Gives the kernels, and all that they call, the form that Clang gives CUDA C++.
void normaliseDeviceCode(llvm::Module &module, const Symbols &symbols);

} // namespace smemlint::fortran
