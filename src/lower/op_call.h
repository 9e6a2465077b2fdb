#pragma once

#include "smemlint/program/operations.h"

#include <llvm/ADT/ArrayRef.h>

#include <cstdint>
#include <optional>
#include <string>

namespace llvm {
class CallBase;
class CallInst;
class IRBuilderBase;
class Type;
class Value;
} // namespace llvm

namespace smemlint::lower {

using namespace program;

/// An Op while it is still in LLVM IR: a call to a marker declaration whose name spells it.
struct OpCall {
  Op op;
  uint64_t detail = 0;
  uint16_t flags = 0;
  uint32_t alignment = 1;
  std::string text; ///< What an UnknownCall calls. For Opaque, it may stand in for `detail`.
};

/// Emits `call`. `result` is void, a scalar, or a vector or struct of the results in order.
/// Vector and struct operands are flattened, and poison is Operand::Kind::Undefined.
///
/// Instruction::width is that of the first result; of the first operand for comparisons; of the
/// first value for Store, StoreTile, Atomic, Shuffle and Match. kFloat and kPointer follow from the
/// same type. Calls of pure operations vanish when nothing uses them.
llvm::CallInst *emitOp(llvm::IRBuilderBase &builder, const OpCall &call, llvm::Type *result,
                       llvm::ArrayRef<llvm::Value *> operands);

/// What emitOp was given, if `call` came from it.
std::optional<OpCall> readOp(const llvm::CallBase &call);

} // namespace smemlint::lower
