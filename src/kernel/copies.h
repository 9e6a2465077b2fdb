#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace smemlint::kernel {

/// Gives each struct parameter that the kernel may write a local copy. Returns whether any did.
bool copyWrittenParameters(llvm::Function &kernel);

/// Turns small `memcpy` calls into the loads and stores that the hardware makes of them. Returns
/// whether there were any.
bool expandSmallCopies(llvm::Function &kernel);

} // namespace smemlint::kernel
