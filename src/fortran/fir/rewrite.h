#pragma once

#include "fortran/markers.h"

namespace smemlint::fortran {

/// Replaces the operations of CUDA in Flang's HLFIR, which must be in generic form with its
/// locations inline, by plain Fortran's and by calls of markers. Adds what it learns to `symbols`.
std::string rewriteCudaOperations(llvm::StringRef hlfir, Symbols &symbols);

} // namespace smemlint::fortran
