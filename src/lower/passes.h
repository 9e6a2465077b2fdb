#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace smemlint::lower {

/// Turns locals into values, folds constants and drops dead code. No access that may be to shared
/// memory is moved or removed, and no branch is threaded or merged.
void simplify(llvm::Function &function);

/// Gives each cycle a single entry. The function must hold no `switch`.
void makeReducible(llvm::Function &function);

} // namespace smemlint::lower
