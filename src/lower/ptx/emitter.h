#pragma once

#include "lower/op_call.h"
#include "lower/ptx/syntax.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace smemlint::lower::ptx {

using llvm::Value;
using Values = llvm::SmallVector<Value *, 8>;

/// A type modifier, such as `.u32`.
struct ValueType {
  /// Packed stands for all that is only handled as bits: `.f16`, `.bf16x2`, `.s16x2`, `.e4m3`.
  enum class Kind : uint8_t { Unsigned, Signed, Float, Packed };
  Kind kind = Kind::Unsigned;
  unsigned bits = 32;

  static std::optional<ValueType> parse(llvm::StringRef modifier);
  [[nodiscard]] bool isSigned() const { return kind == Kind::Signed; }
  [[nodiscard]] bool isFloat() const { return kind == Kind::Float; }
  [[nodiscard]] bool isInteger() const { return kind == Kind::Unsigned || isSigned(); }
  [[nodiscard]] llvm::Type *inIr(llvm::LLVMContext &context) const;
};

inline constexpr ValueType kPredicate{ValueType::Kind::Unsigned, 1};
inline constexpr ValueType kU32{ValueType::Kind::Unsigned, 32};
inline constexpr ValueType kU64{ValueType::Kind::Unsigned, 64};

/// What a tensor core reads of each row of a dense factor, whatever its type.
inline constexpr uint32_t kBytesAlongK = 32;

/// A name's stack slot, or the constant that it stands for.
using Scope = llvm::StringMap<Value *>;

/// A stack slot at the start of `function`.
llvm::AllocaInst *createSlot(llvm::Function &function, llvm::Type *type);

/// What the handler of one PTX instruction works with. No method rejects a malformed instruction:
/// it returns a harmless value and sets `failed`, and the caller throws the emitted code away.
class Emitter {
public:
  Emitter(llvm::IRBuilderBase &builder, const Statement &statement, llvm::ArrayRef<Scope> scopes);

  llvm::IRBuilderBase &ir;

  void fail() { failed_ = true; }
  [[nodiscard]] bool failed() const { return failed_; }
  /// Registers keep their values where `guard` is false.
  void guardWrites(Value *guard) { guard_ = guard; }

  [[nodiscard]] llvm::StringRef name() const { return parts_.front(); }
  /// Also true for `shared` in `shared::cta`.
  [[nodiscard]] bool has(llvm::StringRef modifier) const;
  [[nodiscard]] llvm::ArrayRef<llvm::StringRef> modifiers() const {
    return llvm::ArrayRef(parts_).drop_front();
  }
  /// The type modifier at `index` among the type modifiers.
  ValueType type(unsigned index = 0);

  [[nodiscard]] unsigned count() const { return statement_.operands.size(); }
  const Operand &operand(unsigned index);
  /// The items of a vector or pair; any other operand by itself.
  llvm::ArrayRef<Operand> elements(unsigned index);

  /// In the type that the operand has by itself.
  Value *read(const Operand &operand);
  Value *read(const Operand &operand, ValueType type);
  Value *read(unsigned index, ValueType type) { return read(operand(index), type); }
  /// Every register and constant in the operands [begin, end).
  Values readAll(unsigned begin, unsigned end);
  /// A pointer or a 64-bit integer.
  Value *address(unsigned index);

  void write(const Operand &operand, Value *value, bool signExtend = false);
  void write(Value *value, bool signExtend = false) { write(operand(0), value, signExtend); }
  /// Writes `first|second`, or only `first` if the destination is not a pair.
  void writePair(Value *first, Value *second);
  /// Writes one result of `call` to each register of the destination.
  void writeResults(const OpCall &call, llvm::ArrayRef<Value *> inputs);

  Value *op(const OpCall &call, llvm::Type *result, llvm::ArrayRef<Value *> operands = {});
  void effect(const OpCall &call, llvm::ArrayRef<Value *> operands = {});
  Value *special(SpecialRegister which);
  /// Identifies an unmodelled function of this opcode; `variant` tells several apart.
  [[nodiscard]] OpCall opaque(unsigned variant = 0) const;
  /// Makes the destination an unmodelled function of the other operands.
  void writeOpaque() { writeResults(opaque(), readAll(1, count())); }
  /// Runs what `body` emits only where `condition` holds.
  void when(Value *condition, llvm::function_ref<void()> body);

  Value *u32(uint32_t value) { return ir.getInt32(value); }
  /// Keeps the bits, extending or truncating them to fit.
  Value *convert(Value *value, llvm::Type *type, bool signExtend = false);

private:
  [[nodiscard]] Value *lookUp(llvm::StringRef name) const;
  Value *readName(llvm::StringRef name);
  Value *readBinary(const Operand &operand);
  llvm::IntegerType *bitsOf(llvm::Type *type);

  const Statement &statement_;
  llvm::ArrayRef<Scope> scopes_;
  llvm::SmallVector<llvm::StringRef, 12> parts_;
  Value *guard_ = nullptr;
  bool failed_ = false;
};

/// The value of `%name`, or null if there is no such special register.
Value *readSpecialRegister(Emitter &emitter, llvm::StringRef name);

struct Handler {
  llvm::StringRef opcode; ///< The leading parts of the opcode. The longest match is used.
  void (*emit)(Emitter &);
};

// These touch registers only.
llvm::ArrayRef<Handler> arithmeticHandlers();
llvm::ArrayRef<Handler> bitHandlers();
// These have effects.
llvm::ArrayRef<Handler> memoryHandlers();
llvm::ArrayRef<Handler> synchronisationHandlers();
llvm::ArrayRef<Handler> asyncHandlers();
llvm::ArrayRef<Handler> matrixHandlers();
llvm::ArrayRef<Handler> tensorCoreHandlers();

/// An OpCall whose detail is an enumerator.
template <typename Detail>
OpCall opWith(Op op, Detail detail, uint16_t flags = 0, uint32_t alignment = 1) {
  return {op, static_cast<uint64_t>(detail), flags, alignment};
}

} // namespace smemlint::lower::ptx
