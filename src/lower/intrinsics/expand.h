#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace smemlint::lower {

/// Replaces inline PTX, `llvm.nvvm.*` intrinsics and the toolkit's bodiless functions by plain IR
/// and operation calls. It may add blocks and stack slots. `llvm.nvvm.exit` stays, because it can
/// only become a return once it is inlined into a kernel.
void expandGpuOperations(llvm::Function &function);

/// Call this once everything is inlined into `kernel`.
void turnExitsIntoReturns(llvm::Function &kernel);

} // namespace smemlint::lower
