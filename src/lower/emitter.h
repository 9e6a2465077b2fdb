#pragma once

#include "lower/objects.h"
#include "lower/sites.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

namespace llvm {
class Constant;
class Instruction;
} // namespace llvm

namespace smemlint::lower {

/// One scalar of a value. Vectors and aggregates have several, as have integers of over 64 bits.
struct Leaf {
  uint8_t width = 64;
  uint16_t flags = 0;  ///< kFloat, kPointer or neither.
  uint64_t offset = 0; ///< In bytes, when the value is in memory.
};
using Leaves = llvm::SmallVector<Leaf, 4>;

/// A value as one operand for each Leaf.
using Operands = llvm::SmallVector<Operand, 2>;

/// Appends instructions to a Program, and knows which operands stand for each LLVM value.
class Emitter {
public:
  Emitter(const llvm::Function &kernel, SourceIndex &sources, Program &program);

  [[nodiscard]] const llvm::DataLayout &layout() const { return layout_; }
  [[nodiscard]] Leaves leavesOf(llvm::Type *type) const;
  Program &program() { return program_; }
  ObjectTable &objects() { return objects_; }
  SiteTable &sites() { return sites_; }

  /// Makes later instructions come from `location`, if it is known.
  void moveTo(const llvm::DILocation *location);
  [[nodiscard]] uint32_t site() const { return site_; }

  Operands operandsOf(const llvm::Value *value);
  Operand operandOf(const llvm::Value *scalar) { return operandsOf(scalar).front(); }
  void define(const llvm::Value &value, Operands operands);
  Operands newRegisters(size_t count);

  /// Appends `instruction`, and gives it `resultCount` new registers.
  Operands append(Instruction instruction, size_t resultCount);
  Operand compute(Op op, uint8_t width, std::vector<Operand> operands, uint16_t flags = 0);
  Operand convert(Op op, Operand value, uint8_t from, uint8_t to, uint16_t flags = 0);
  Operand resize(Operand value, uint8_t from, uint8_t to, bool isSigned = false);
  Operand offset(Operand address, uint64_t bytes);

  /// A function that is not modelled. Equal names stand for the same function.
  Operand opaque(llvm::StringRef name, const Leaf &result, llvm::ArrayRef<Operand> operands);
  static uint64_t opaqueDetail(llvm::StringRef name);
  uint64_t textIndex(const std::string &text);

private:
  void addLeaves(llvm::Type *type, uint64_t offset, Leaves &leaves) const;
  Operands operandsOfConstant(const llvm::Constant &constant);

  const llvm::DataLayout &layout_;
  Program &program_;
  ObjectTable objects_;
  SiteTable sites_;
  uint32_t site_ = 0;
  llvm::DenseMap<const llvm::Value *, Operands> values_;
};

} // namespace smemlint::lower
