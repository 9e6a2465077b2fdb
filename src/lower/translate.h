#pragma once

#include "lower/emitter.h"

namespace smemlint::lower {

/// Builds the blocks and tables of `program` from a kernel in which every call has been inlined
/// or summarised. The program's name and location must be set.
void translateKernel(llvm::Function &kernel, SourceIndex &sources, Program &program);

/// Emits an instruction that has no effect but its value. What is not modelled becomes Opaque.
Operands translateValue(Emitter &emitter, const llvm::Instruction &instruction);

/// Emits a memory access or an OpCall. Returns nothing if `instruction` is neither.
std::optional<Operands> translateEffect(Emitter &emitter, const llvm::Instruction &instruction);

/// Emits the loads of a whole value that lies at `address`.
Operands loadValue(Emitter &emitter, llvm::Type *type, Operand address);

} // namespace smemlint::lower
