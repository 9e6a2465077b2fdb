#pragma once

namespace llvm {
class Instruction;
} // namespace llvm

namespace smemlint::lower {

/// Replaces the alignment that Clang knows a load, store or `memcpy` to have by the one that its
/// source type needs. Only for Clang's untouched output.
void alignAsItsType(llvm::Instruction &instruction);

} // namespace smemlint::lower
