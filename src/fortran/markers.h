#pragma once

#include "smemlint/support/dim3.h"

#include <llvm/ADT/StringRef.h>

#include <map>
#include <optional>
#include <set>
#include <string>

namespace smemlint::fortran {

/// Flang cannot compile CUDA's operations to LLVM IR, so they cross over as calls of these
/// functions. Each name goes on with `#` and a hash of its type.
namespace marker {

inline constexpr llvm::StringLiteral kFixedShared = "smemlint.fixedShared";         // (local)
inline constexpr llvm::StringLiteral kAutomaticShared = "smemlint.automaticShared"; // (local)
inline constexpr llvm::StringLiteral kAssumedShared = "smemlint.assumedShared";     // (local)
inline constexpr llvm::StringLiteral kElement = "smemlint.element"; // (local, subscripts...)
/// (grid x 3, block x 3, bytes), just before an ordinary call of the kernel.
inline constexpr llvm::StringLiteral kConfigure = "smemlint.configure";
inline constexpr llvm::StringLiteral kAllocate = "smemlint.allocate";     // (descriptor)
inline constexpr llvm::StringLiteral kDeallocate = "smemlint.deallocate"; // (descriptor)
inline constexpr llvm::StringLiteral kOverwrite = "smemlint.overwrite";   // (variable)
inline constexpr llvm::StringLiteral kLoopBound = "smemlint.loopBound";   // ()
/// () before each jump, or Flang would fold a `return` into the test before it.
inline constexpr llvm::StringLiteral kKeepJump = "smemlint.keepJump";

} // namespace marker

/// What Flang knows of symbols, and LLVM IR does not say.
struct Symbols {
  struct Kernel {
    uint32_t maxThreads = 0;
    std::optional<Dim3> cluster;
    std::set<unsigned> valueParameters; ///< The others lie in device memory.
  };
  std::map<std::string, Kernel> kernels;
  std::set<std::string> deviceProcedures; ///< The kernels too.
  std::set<std::string> constantMemory;
  /// Variables that a kernel or a pointer may change.
  std::set<std::string> exposedVariables;
};

} // namespace smemlint::fortran
