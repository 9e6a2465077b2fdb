#pragma once

namespace llvm {
class CallInst;
class Function;
} // namespace llvm

namespace smemlint::lower {

/// Rewrites traps, assumptions, `printf` and those of LLVM's own intrinsics that have no Op.
void expandGenericCalls(llvm::Function &function);

/// Replaces a call that cannot be inlined by Opaque or UnknownCall.
void summariseCall(llvm::CallInst &call);

/// Summarises each call that is not an Op, a marker or one of LLVM's own pure or memory intrinsics.
void summariseRemainingCalls(llvm::Function &kernel);

} // namespace smemlint::lower
