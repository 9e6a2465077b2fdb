#pragma once

#include <llvm/ADT/StringRef.h>

namespace smemlint::fortran {

/// The source of our `cudafor` module.
inline constexpr llvm::StringLiteral kCudafor =
#include "cudafor.inc"
    ;

} // namespace smemlint::fortran
