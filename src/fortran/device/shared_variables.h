#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace smemlint::fortran {

/// Moves the locals that are marked as shared into shared memory. Automatic arrays lie in the
/// launch's dynamic memory, one after another, and those of assumed size all begin where they end.
void placeSharedVariables(llvm::Function &function);

} // namespace smemlint::fortran
