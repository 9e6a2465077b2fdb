#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace smemlint::lower {

/// What the spelling of a call in PTX depends on.
struct CallShape {
  llvm::StringRef name; ///< Of an intrinsic: without `llvm.nvvm.` and the overloaded types.
  unsigned arguments = 0;
  unsigned results = 0;
  unsigned resultBits = 0; ///< Of the first result.
};

// Both return PTX in which `$0`, `$1`, ... are the arguments and `r0`, `r1`, ... the results, or
// nothing for a call that they do not know.
std::string ptxForIntrinsic(const CallShape &call);
std::string ptxForLibraryCall(const CallShape &call);

} // namespace smemlint::lower
