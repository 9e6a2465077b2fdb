#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace smemlint::lower {

class SourceIndex;

/// Records what only Clang's untouched output shows (subscripts, array arguments, the alignment
/// that types need, `return` statements, CUB calls), and drops what lets LLVM assume no bugs.
void annotate(llvm::Function &function, SourceIndex &sources);

} // namespace smemlint::lower
