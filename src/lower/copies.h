#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace smemlint::lower {

/// Gives each struct parameter that the kernel may write a local copy. Returns whether any did.
bool copyWrittenParameters(llvm::Function &kernel);

/// Turns small `memcpy` calls into the loads and stores that the hardware makes of them. Returns
/// whether there were any.
bool expandSmallCopies(llvm::Function &kernel);

/// Makes one access again of the copy of a vector, such as a `float4`, that was split by member.
void rejoinVectorAccesses(llvm::Function &kernel);

} // namespace smemlint::lower
