#include "lower/ptx/emitter.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/xxhash.h>

#include <bit>

namespace smemlint::lower::ptx {

std::optional<ValueType> ValueType::parse(llvm::StringRef modifier) {
  const unsigned packedBits = llvm::StringSwitch<unsigned>(modifier)
                                  .Cases({"e4m3", "e5m2", "e2m1x2"}, 8)
                                  .Cases({"f16", "bf16", "e4m3x2", "e5m2x2"}, 16)
                                  .Cases({"e2m3x2", "e3m2x2", "ue8m0x2"}, 16)
                                  .Cases({"f16x2", "bf16x2", "tf32", "s16x2", "u16x2"}, 32)
                                  .Case("f32x2", 64)
                                  .Default(0);
  if (packedBits != 0) {
    return ValueType{Kind::Packed, packedBits};
  }
  if (modifier == "b128") {
    return kU64; // The translator keeps such a register as a vector of its two halves.
  }
  if (modifier == "pred") {
    return kPredicate;
  }
  if (modifier == "f32" || modifier == "f64") {
    return ValueType{Kind::Float, modifier == "f32" ? 32U : 64U};
  }
  unsigned bits = 0;
  if (modifier.empty() || !llvm::StringRef("bus").contains(modifier.front()) ||
      modifier.drop_front().getAsInteger(10, bits) || !std::has_single_bit(bits) || bits > 64) {
    return std::nullopt;
  }
  return ValueType{modifier.front() == 's' ? Kind::Signed : Kind::Unsigned, bits};
}

llvm::Type *ValueType::inIr(llvm::LLVMContext &context) const {
  if (isFloat()) {
    return bits == 32 ? llvm::Type::getFloatTy(context) : llvm::Type::getDoubleTy(context);
  }
  return llvm::Type::getIntNTy(context, bits);
}

llvm::AllocaInst *createSlot(llvm::Function &function, llvm::Type *type) {
  llvm::BasicBlock &entry = function.getEntryBlock();
  return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

Emitter::Emitter(llvm::IRBuilderBase &builder, const Statement &statement,
                 llvm::ArrayRef<Scope> scopes)
    : ir(builder), statement_(statement), scopes_(scopes) {
  llvm::StringRef(statement.opcode).split(parts_, '.');
}

bool Emitter::has(llvm::StringRef modifier) const {
  return llvm::any_of(modifiers(), [&](llvm::StringRef part) {
    return part == modifier || part.split("::").first == modifier;
  });
}

ValueType Emitter::type(unsigned index) {
  for (const llvm::StringRef modifier : modifiers()) {
    if (const auto type = ValueType::parse(modifier); type && index-- == 0) {
      return *type;
    }
  }
  fail();
  return kU32;
}

const Operand &Emitter::operand(unsigned index) {
  static const Operand kMissing;
  if (index >= count()) {
    fail();
    return kMissing;
  }
  return statement_.operands[index];
}

llvm::ArrayRef<Operand> Emitter::elements(unsigned index) {
  const Operand &whole = operand(index);
  if (whole.kind == Operand::Kind::Vector || whole.kind == Operand::Kind::Pair) {
    return whole.items;
  }
  return whole;
}

Value *Emitter::lookUp(llvm::StringRef name) const {
  for (const Scope &scope : llvm::reverse(scopes_)) {
    if (Value *found = scope.lookup(name)) {
      return found;
    }
  }
  return nullptr;
}

Value *Emitter::readName(llvm::StringRef name) {
  if (Value *found = lookUp(name)) {
    auto *slot = llvm::dyn_cast<llvm::AllocaInst>(found);
    return slot != nullptr ? ir.CreateLoad(slot->getAllocatedType(), slot) : found;
  }
  if (Value *special = readSpecialRegister(*this, name)) {
    return special;
  }
  if (Value *variable = ir.GetInsertBlock()->getModule()->getNamedGlobal(name)) {
    return variable;
  }
  fail();
  return u32(0);
}

Value *Emitter::readBinary(const Operand &operand) {
  Value *left = read(operand.items[0]);
  Value *right = read(operand.items[1]);
  if (left->getType()->isPointerTy() && operand.name == "+") {
    return ir.CreatePtrAdd(left, convert(right, ir.getInt64Ty(), true));
  }
  const auto opcode = llvm::StringSwitch<llvm::Instruction::BinaryOps>(operand.name)
                          .Case("+", llvm::Instruction::Add)
                          .Case("-", llvm::Instruction::Sub)
                          .Case("*", llvm::Instruction::Mul)
                          .Case("/", llvm::Instruction::SDiv)
                          .Case("<<", llvm::Instruction::Shl)
                          .Default(llvm::Instruction::AShr);
  llvm::Type *type = bitsOf(left->getType());
  return ir.CreateBinOp(opcode, convert(left, type), convert(right, type, true));
}

Value *Emitter::read(const Operand &operand) {
  switch (operand.kind) {
  case Operand::Kind::Name:
    return readName(operand.name);
  case Operand::Kind::Integer:
    return ir.getInt64(operand.bits);
  case Operand::Kind::Float:
    return llvm::ConstantFP::get(ir.getDoubleTy(), std::bit_cast<double>(operand.bits));
  case Operand::Kind::Not:
    return ir.CreateNot(read(operand.items[0], kPredicate));
  case Operand::Kind::Binary:
    return readBinary(operand);
  default:
    fail();
    return u32(0);
  }
}

Value *Emitter::read(const Operand &operand, ValueType type) {
  Value *value = read(operand);
  llvm::Type *wanted = type.inIr(ir.getContext());
  if (operand.kind == Operand::Kind::Float && type.bits == 32) {
    value = ir.CreateFPTrunc(value, ir.getFloatTy());
  } else if (operand.kind == Operand::Kind::Integer && type.isFloat()) {
    value = ir.CreateSIToFP(value, wanted);
  }
  // An "n" operand is pasted into the text as a signed number.
  return convert(value, wanted, llvm::isa<llvm::ConstantInt>(value));
}

Values Emitter::readAll(unsigned begin, unsigned end) {
  Values values;
  for (unsigned index = begin; index < end; ++index) {
    for (const Operand &element : elements(index)) {
      Value *value = read(element);
      values.push_back(convert(value, bitsOf(value->getType())));
    }
  }
  return values;
}

Value *Emitter::address(unsigned index) {
  const Operand &whole = operand(index);
  Value *value = read(whole.kind == Operand::Kind::Address ? whole.items.front() : whole);
  return value->getType()->isPointerTy() ? value : convert(value, ir.getInt64Ty());
}

void Emitter::write(const Operand &operand, Value *value, bool signExtend) {
  if (operand.kind == Operand::Kind::Sink) {
    return;
  }
  if (operand.kind == Operand::Kind::Vector && operand.items.size() == 1) {
    write(operand.items.front(), value, signExtend);
    return;
  }
  auto *slot = llvm::dyn_cast_or_null<llvm::AllocaInst>(lookUp(operand.name));
  if (slot == nullptr) {
    fail();
    return;
  }
  value = convert(value, slot->getAllocatedType(), signExtend);
  if (guard_ != nullptr) {
    value = ir.CreateSelect(guard_, value, ir.CreateLoad(slot->getAllocatedType(), slot));
  }
  ir.CreateStore(value, slot);
}

void Emitter::writePair(Value *first, Value *second) {
  const llvm::ArrayRef<Operand> destinations = elements(0);
  write(destinations.front(), first);
  if (destinations.size() > 1) {
    write(destinations[1], second);
  }
}

void Emitter::writeResults(const OpCall &call, llvm::ArrayRef<Value *> inputs) {
  const llvm::ArrayRef<Operand> destinations = elements(0);
  llvm::SmallVector<llvm::Type *> types;
  for (const Operand &destination : destinations) {
    auto *slot = llvm::dyn_cast_or_null<llvm::AllocaInst>(lookUp(destination.name));
    types.push_back(slot != nullptr ? bitsOf(slot->getAllocatedType()) : ir.getInt32Ty());
  }
  if (types.size() == 1) {
    write(destinations.front(), op(call, types.front(), inputs));
    return;
  }
  Value *results = op(call, llvm::StructType::get(ir.getContext(), types), inputs);
  for (unsigned index = 0; index < destinations.size(); ++index) {
    write(destinations[index], ir.CreateExtractValue(results, index));
  }
}

Value *Emitter::op(const OpCall &call, llvm::Type *result, llvm::ArrayRef<Value *> operands) {
  return emitOp(ir, call, result, operands);
}

void Emitter::effect(const OpCall &call, llvm::ArrayRef<Value *> operands) {
  op(call, ir.getVoidTy(), operands);
}

Value *Emitter::special(SpecialRegister which) {
  return op(opWith(Op::Special, which), ir.getInt32Ty());
}

OpCall Emitter::opaque(unsigned variant) const {
  return {Op::Opaque, llvm::xxh3_64bits(statement_.opcode) + variant};
}

void Emitter::when(Value *condition, llvm::function_ref<void()> body) {
  llvm::Function *function = ir.GetInsertBlock()->getParent();
  auto *taken = llvm::BasicBlock::Create(ir.getContext(), "", function);
  auto *after = llvm::BasicBlock::Create(ir.getContext(), "", function);
  ir.CreateCondBr(condition, taken, after);
  ir.SetInsertPoint(taken);
  body();
  ir.CreateBr(after);
  ir.SetInsertPoint(after);
}

llvm::IntegerType *Emitter::bitsOf(llvm::Type *type) {
  return ir.getIntNTy(type->isPointerTy() ? 64 : type->getPrimitiveSizeInBits().getFixedValue());
}

Value *Emitter::convert(Value *value, llvm::Type *type, bool signExtend) {
  llvm::Type *source = value->getType();
  if (source == type) {
    return value;
  }
  if (source->isPointerTy() && type->isPointerTy()) {
    return ir.CreateAddrSpaceCast(value, type);
  }
  value = ir.CreateBitOrPointerCast(value, bitsOf(source));
  if (type->isIntegerTy(1)) {
    return ir.CreateIsNotNull(value);
  }
  value = ir.CreateIntCast(value, bitsOf(type), signExtend && !source->isIntegerTy(1));
  return ir.CreateBitOrPointerCast(value, type);
}

} // namespace smemlint::lower::ptx
