#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <vector>

namespace llvm {
class AllocaInst;
class CallInst;
class DICompositeType;
class DILocalVariable;
class DIType;
class Function;
class GlobalVariable;
class IRBuilderBase;
class Value;
} // namespace llvm

/// What the device's side and the host's both need to know of Flang's IR.
namespace smemlint::fortran {

/// The layout of the descriptor of an array, as in ISO_Fortran_binding.h.
namespace descriptor {

inline constexpr uint64_t kElementBytes = 8;
enum Field : uint8_t { kLowerBound = 0, kExtent = 8, kStride = 16 };

constexpr uint64_t offsetOf(Field field, uint64_t dimension) {
  return 24 * (dimension + 1) + field;
}
constexpr uint64_t bytes(uint64_t rank) { return offsetOf(kLowerBound, rank); }

/// The rank of a variable of this type if it has a descriptor, or else 0.
unsigned rankOf(const llvm::DIType *type);

} // namespace descriptor

/// The name of what is called, without the hash that a marker has.
llvm::StringRef calleeOf(const llvm::CallInst &call);
std::vector<llvm::CallInst *> callsIn(llvm::Function &function);
/// Gives its users `result`, or else zero.
void eraseCall(llvm::CallInst &call, llvm::Value *result = nullptr);

/// The variable that lies at this address; null if there is none.
const llvm::DILocalVariable *variableAt(llvm::Value &address);
/// The dummy argument behind each parameter; null for a hidden one.
std::vector<const llvm::DILocalVariable *> dummiesOf(const llvm::Function &function);

/// The type of a dummy argument if it is a derived one; else null.
const llvm::DICompositeType *recordOf(const llvm::DILocalVariable *dummy);

/// Makes a function use a local variable in place of a global one. Null if it uses neither.
llvm::AllocaInst *localise(llvm::GlobalVariable &global, llvm::Function &function);

llvm::Value *loadInteger(llvm::IRBuilderBase &builder, llvm::Value *base, uint64_t offset);

} // namespace smemlint::fortran
