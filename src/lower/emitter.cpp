#include "lower/emitter.h"

#include "lower/indirect_calls.h"
#include "lower/translate.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/xxhash.h>

namespace smemlint::lower {
namespace {

using llvm::dyn_cast;

constexpr unsigned kMaxWidth = 64;

Operands wordsOf(const llvm::APInt &bits) {
  Operands words;
  for (unsigned word = 0; word < bits.getNumWords(); ++word) {
    words.push_back(Operand::constant(bits.getRawData()[word]));
  }
  return words;
}

} // namespace

Emitter::Emitter(const llvm::Function &kernel, SourceIndex &sources, Program &program)
    : layout_(kernel.getDataLayout()), program_(program), objects_(kernel, sources, program),
      sites_(sources, program) {}

void Emitter::addLeaves(llvm::Type *type, uint64_t offset, Leaves &leaves) const {
  if (auto *record = dyn_cast<llvm::StructType>(type)) {
    const llvm::StructLayout *fields = layout_.getStructLayout(record);
    for (unsigned index = 0; index < record->getNumElements(); ++index) {
      addLeaves(record->getElementType(index), offset + fields->getElementOffset(index), leaves);
    }
  } else if (llvm::isa<llvm::ArrayType, llvm::FixedVectorType>(type)) {
    llvm::Type *element = type->getContainedType(0);
    const uint64_t count = type->isArrayTy()
                               ? type->getArrayNumElements()
                               : llvm::cast<llvm::FixedVectorType>(type)->getNumElements();
    for (uint64_t index = 0; index < count; ++index) {
      addLeaves(element, offset + index * layout_.getTypeAllocSize(element), leaves);
    }
  } else if (type->isPointerTy()) {
    leaves.push_back(
        {static_cast<uint8_t>(layout_.getPointerTypeSizeInBits(type)), kPointer, offset});
  } else {
    const unsigned bits = type->getScalarSizeInBits();
    const uint16_t flags = type->isFloatingPointTy() && bits <= kMaxWidth ? kFloat : 0;
    for (unsigned bit = 0; bit < bits; bit += kMaxWidth) {
      leaves.push_back(
          {static_cast<uint8_t>(std::min(bits - bit, kMaxWidth)), flags, offset + bit / 8});
    }
  }
}

Leaves Emitter::leavesOf(llvm::Type *type) const {
  Leaves leaves;
  addLeaves(type, 0, leaves);
  return leaves;
}

void Emitter::moveTo(const llvm::DILocation *location) {
  if (location != nullptr) {
    site_ = sites_.siteOf(*location);
  }
}

Operands Emitter::operandsOfConstant(const llvm::Constant &constant) {
  llvm::Type *type = constant.getType();
  if (llvm::isa<llvm::UndefValue>(constant) || constant.isNullValue()) {
    return Operands(leavesOf(type).size(),
                    constant.isNullValue() ? Operand::constant(0) : Operand{});
  }
  if (type->isPointerTy()) {
    llvm::APInt distance(layout_.getIndexTypeSizeInBits(type), 0);
    const llvm::Value *base = constant.stripAndAccumulateConstantOffsets(layout_, distance, true);
    if (const auto *function = dyn_cast<llvm::Function>(base)) {
      return {Operand::constant(addressOf(*function))};
    }
    if (llvm::isa<llvm::GlobalValue>(base)) {
      return {Operand::address(objects_.objectOf(*base), distance.getSExtValue())};
    }
  }
  if (const auto *expression = dyn_cast<llvm::ConstantExpr>(&constant)) {
    const std::unique_ptr<llvm::Instruction, llvm::ValueDeleter> instruction(
        expression->getAsInstruction());
    return translateValue(*this, *instruction);
  }
  if (type->isAggregateType() || type->isVectorTy()) {
    Operands all;
    const auto *vector = dyn_cast<llvm::FixedVectorType>(type);
    const uint64_t count = vector != nullptr   ? vector->getNumElements()
                           : type->isArrayTy() ? type->getArrayNumElements()
                                               : type->getNumContainedTypes();
    for (uint64_t index = 0; index < count; ++index) {
      all.append(operandsOfConstant(*constant.getAggregateElement(index)));
    }
    return all;
  }
  if (const auto *integer = dyn_cast<llvm::ConstantInt>(&constant)) {
    return wordsOf(integer->getValue());
  }
  if (const auto *real = dyn_cast<llvm::ConstantFP>(&constant)) {
    return wordsOf(real->getValue().bitcastToAPInt());
  }
  return Operands(leavesOf(type).size());
}

Operands Emitter::operandsOf(const llvm::Value *value) {
  if (const auto *constant = dyn_cast<llvm::Constant>(value)) {
    return operandsOfConstant(*constant);
  }
  if (llvm::isa<llvm::AllocaInst>(value)) {
    return {Operand::address(objects_.objectOf(*value))};
  }
  const auto known = values_.find(value);
  return known != values_.end() ? known->second : Operands(leavesOf(value->getType()).size());
}

void Emitter::define(const llvm::Value &value, Operands operands) {
  values_[&value] = std::move(operands);
}

Operands Emitter::newRegisters(size_t count) {
  Operands registers;
  while (registers.size() < count) {
    registers.push_back(Operand::reg(program_.registerCount++));
  }
  return registers;
}

Operands Emitter::append(Instruction instruction, size_t resultCount) {
  Operands results = newRegisters(resultCount);
  for (const Operand &result : results) {
    instruction.results.push_back(result.index);
  }
  instruction.site = site_;
  program_.instructions.push_back(std::move(instruction));
  return results;
}

Operand Emitter::compute(Op op, uint8_t width, std::vector<Operand> operands, uint16_t flags) {
  return append({op, width, width, flags, 1, 0, std::move(operands)}, 1).front();
}

Operand Emitter::convert(Op op, Operand value, uint8_t from, uint8_t to, uint16_t flags) {
  return append({op, to, from, flags, 1, 0, {value}}, 1).front();
}

Operand Emitter::resize(Operand value, uint8_t from, uint8_t to, bool isSigned) {
  if (from == to || value.kind == Operand::Kind::Undefined) {
    return value;
  }
  if (value.kind == Operand::Kind::Constant) {
    const uint64_t extended = isSigned ? llvm::SignExtend64(value.bits, from) : value.bits;
    return Operand::constant(extended & llvm::maxUIntN(to));
  }
  const Op extend = isSigned ? Op::SExt : Op::ZExt;
  return convert(to < from ? Op::Trunc : extend, value, from, to);
}

Operand Emitter::offset(Operand address, uint64_t bytes) {
  if (address.kind == Operand::Kind::Register && bytes != 0) {
    return compute(Op::Add, kMaxWidth, {address, Operand::constant(bytes)}, kPointer);
  }
  address.bits += address.kind == Operand::Kind::Undefined ? 0 : bytes;
  return address;
}

uint64_t Emitter::opaqueDetail(llvm::StringRef name) { return llvm::xxh3_64bits(name); }

Operand Emitter::opaque(llvm::StringRef name, const Leaf &result,
                        llvm::ArrayRef<Operand> operands) {
  const uint64_t detail = opaqueDetail(name) + result.width;
  return append({Op::Opaque, result.width, result.width, result.flags, 1, detail, operands.vec()},
                1)
      .front();
}

uint64_t Emitter::textIndex(const std::string &text) {
  const auto index = static_cast<size_t>(llvm::find(program_.texts, text) - program_.texts.begin());
  if (index == program_.texts.size()) {
    program_.texts.push_back(text);
  }
  return index;
}

} // namespace smemlint::lower
