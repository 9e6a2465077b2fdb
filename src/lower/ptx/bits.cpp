#include "lower/ptx/emitter.h"

namespace smemlint::lower::ptx {
namespace {

using llvm::Instruction;

ValueType bitsType(Emitter &e) { return {ValueType::Kind::Unsigned, e.type().bits}; }

Value *constantLike(Value *value, uint64_t bits) {
  return llvm::ConstantInt::get(value->getType(), bits, false, true);
}

/// PTX clamps the amount where LLVM's result would be poison.
Value *shift(Emitter &e, Instruction::BinaryOps opcode, Value *value, Value *amount) {
  const unsigned width = value->getType()->getIntegerBitWidth();
  Value *inRange = e.ir.CreateICmpULT(amount, constantLike(amount, width));
  Value *beyond =
      opcode == Instruction::AShr ? e.ir.CreateAShr(value, width - 1) : constantLike(value, 0);
  Value *shifted = e.ir.CreateBinOp(opcode, value, e.convert(amount, value->getType()));
  return e.ir.CreateSelect(inRange, shifted, beyond);
}

/// The `count` lowest bits, in the type of `like`.
Value *lowBits(Emitter &e, Value *like, Value *count) {
  return e.ir.CreateNot(shift(e, Instruction::Shl, constantLike(like, ~0ULL), count));
}

Value *readByte(Emitter &e, unsigned index) { return e.ir.CreateAnd(e.read(index, kU32), 0xff); }

/// The 64-bit value whose low half is operand 1 and whose high half is operand 2.
Value *readHalves(Emitter &e) {
  Value *low = e.convert(e.read(1, kU32), e.ir.getInt64Ty());
  Value *high = e.convert(e.read(2, kU32), e.ir.getInt64Ty());
  return e.ir.CreateOr(low, e.ir.CreateShl(high, 32));
}

template <Instruction::BinaryOps Opcode> void logic(Emitter &e) {
  Value *a = e.read(1, bitsType(e));
  e.write(e.ir.CreateBinOp(Opcode, a, e.read(2, bitsType(e))));
}

void invert(Emitter &e) { e.write(e.ir.CreateNot(e.read(1, bitsType(e)))); }

void isZero(Emitter &e) { e.write(e.ir.CreateIsNull(e.read(1, bitsType(e)))); }

void shiftLeft(Emitter &e) {
  Value *a = e.read(1, bitsType(e));
  e.write(shift(e, Instruction::Shl, a, e.read(2, kU32)));
}

Instruction::BinaryOps rightShift(Emitter &e) {
  return e.type().isSigned() ? Instruction::AShr : Instruction::LShr;
}

void shiftRight(Emitter &e) {
  Value *a = e.read(1, bitsType(e));
  e.write(shift(e, rightShift(e), a, e.read(2, kU32)));
}

/// An amount under `.clamp` or `.wrap`.
Value *readAmount(Emitter &e, unsigned index) {
  Value *amount = e.read(index, kU32);
  return e.has("clamp") ? e.ir.CreateBinaryIntrinsic(llvm::Intrinsic::umin, amount, e.u32(32))
                        : e.ir.CreateAnd(amount, 31);
}

void funnelShift(Emitter &e) {
  Value *both = readHalves(e);
  Value *amount = e.convert(readAmount(e, 3), e.ir.getInt64Ty());
  e.write(e.has("l") ? e.ir.CreateLShr(e.ir.CreateShl(both, amount), 32)
                     : e.ir.CreateLShr(both, amount));
}

Value *keepLowBits(Emitter &e, Value *value, Value *count) {
  Value *mask = lowBits(e, value, count);
  Value *field = e.ir.CreateAnd(value, mask);
  if (!e.type().isSigned()) {
    return field;
  }
  Value *sign = e.ir.CreateXor(mask, e.ir.CreateLShr(mask, 1));
  return e.ir.CreateSub(e.ir.CreateXor(field, sign), sign);
}

void extractField(Emitter &e) {
  Value *a = e.read(1, bitsType(e));
  Value *shifted = shift(e, rightShift(e), a, readByte(e, 2));
  e.write(keepLowBits(e, shifted, readByte(e, 3)));
}

void extendField(Emitter &e) {
  Value *a = e.read(1, bitsType(e));
  e.write(keepLowBits(e, a, readAmount(e, 2)));
}

void insertField(Emitter &e) {
  Value *field = e.read(1, bitsType(e));
  Value *base = e.read(2, bitsType(e));
  Value *position = readByte(e, 3);
  Value *mask = shift(e, Instruction::Shl, lowBits(e, base, readByte(e, 4)), position);
  Value *inserted = e.ir.CreateAnd(shift(e, Instruction::Shl, field, position), mask);
  e.write(e.ir.CreateOr(e.ir.CreateAnd(base, e.ir.CreateNot(mask)), inserted));
}

void bitMask(Emitter &e) {
  Value *position = readAmount(e, 1);
  e.write(shift(e, Instruction::Shl, lowBits(e, position, readAmount(e, 2)), position));
}

void permuteBytes(Emitter &e) {
  if (e.modifiers().size() > 1) {
    e.writeOpaque();
    return;
  }
  Value *both = readHalves(e);
  Value *selectors = e.read(3, kU64);
  Value *result = e.ir.getInt64(0);
  for (uint64_t index = 0; index < 4; ++index) {
    Value *selector = e.ir.CreateLShr(selectors, 4 * index);
    Value *position = e.ir.CreateShl(e.ir.CreateAnd(selector, 7), 3);
    Value *byte = e.ir.CreateTrunc(e.ir.CreateLShr(both, position), e.ir.getInt8Ty());
    Value *signOnly = e.ir.CreateIsNotNull(e.ir.CreateAnd(selector, 8));
    byte = e.ir.CreateSelect(signOnly, e.ir.CreateAShr(byte, 7), byte);
    result = e.ir.CreateOr(result, e.ir.CreateShl(e.convert(byte, both->getType()), 8 * index));
  }
  e.write(result);
}

/// The function of `inputs` whose truth table is `table`; the first input is the highest index bit.
Value *applyTruthTable(Emitter &e, llvm::ArrayRef<Value *> inputs, uint64_t table) {
  if (inputs.empty()) {
    return e.u32(table != 0 ? ~0U : 0U);
  }
  const unsigned half = 1U << (inputs.size() - 1);
  const uint64_t lowTable = table & ((1U << half) - 1);
  Value *ifClear = applyTruthTable(e, inputs.drop_front(), lowTable);
  Value *change = applyTruthTable(e, inputs.drop_front(), lowTable ^ (table >> half));
  return e.ir.CreateXor(ifClear, e.ir.CreateAnd(inputs.front(), change));
}

void logicOfThree(Emitter &e) {
  auto *table = llvm::dyn_cast<llvm::ConstantInt>(e.read(4, kU32));
  if (table == nullptr || e.count() != 5) {
    e.writeOpaque();
    return;
  }
  e.write(applyTruthTable(e, {e.read(1, kU32), e.read(2, kU32), e.read(3, kU32)},
                          table->getZExtValue() & 0xff));
}

template <llvm::Intrinsic::ID Function> void bitFunction(Emitter &e) {
  e.write(e.ir.CreateUnaryIntrinsic(Function, e.read(1, bitsType(e))));
}

Value *leadingZeros(Emitter &e, Value *value) {
  return e.ir.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, value, e.ir.getFalse());
}

void countLeadingZeros(Emitter &e) { e.write(leadingZeros(e, e.read(1, bitsType(e)))); }

void findTopBit(Emitter &e) {
  const unsigned top = e.type().bits - 1;
  Value *a = e.read(1, bitsType(e));
  if (e.type().isSigned()) {
    a = e.ir.CreateXor(a, e.ir.CreateAShr(a, top));
  }
  Value *zeros = e.convert(leadingZeros(e, a), e.ir.getInt32Ty());
  Value *found = e.has("shiftamt") ? zeros : e.ir.CreateSub(e.u32(top), zeros);
  e.write(e.ir.CreateSelect(e.ir.CreateIsNull(a), e.u32(~0U), found));
}

/// Also packs a vector into a register, or unpacks one.
void move(Emitter &e) {
  const llvm::ArrayRef<Operand> destinations = e.elements(0);
  const llvm::ArrayRef<Operand> sources = e.elements(1);
  if (destinations.size() == 1 && sources.size() == 1) {
    e.write(e.read(sources.front(), e.type()));
    return;
  }
  const unsigned parts = destinations.size() * sources.size();
  const ValueType part{ValueType::Kind::Unsigned, e.type().bits / parts};
  if (part.bits < 8 || (destinations.size() > 1 && sources.size() > 1)) {
    e.fail();
  } else if (sources.size() == 1) {
    Value *whole = e.read(sources.front(), bitsType(e));
    for (const auto [index, destination] : llvm::enumerate(destinations)) {
      Value *shifted = e.ir.CreateLShr(whole, index * part.bits);
      e.write(destination, e.convert(shifted, e.ir.getIntNTy(part.bits)));
    }
  } else {
    Value *whole = e.ir.getIntN(e.type().bits, 0);
    for (const auto [index, source] : llvm::enumerate(sources)) {
      Value *piece = e.convert(e.read(source, part), whole->getType());
      whole = e.ir.CreateOr(whole, e.ir.CreateShl(piece, index * part.bits));
    }
    e.write(whole);
  }
}

/// Both sides are vectors of two halves.
void moveWide(Emitter &e) {
  const Values halves = e.readAll(1, 2);
  if (halves.size() != 2 || e.elements(0).size() != 2) {
    e.fail();
    return;
  }
  e.writePair(halves[0], halves[1]);
}

} // namespace

llvm::ArrayRef<Handler> bitHandlers() {
  static constexpr Handler kHandlers[] = {{"and", logic<Instruction::And>},
                                          {"or", logic<Instruction::Or>},
                                          {"xor", logic<Instruction::Xor>},
                                          {"not", invert},
                                          {"cnot", isZero},
                                          {"lop3", logicOfThree},
                                          {"shl", shiftLeft},
                                          {"shr", shiftRight},
                                          {"shf", funnelShift},
                                          {"bfe", extractField},
                                          {"bfi", insertField},
                                          {"szext", extendField},
                                          {"bmsk", bitMask},
                                          {"prmt", permuteBytes},
                                          {"popc", bitFunction<llvm::Intrinsic::ctpop>},
                                          {"brev", bitFunction<llvm::Intrinsic::bitreverse>},
                                          {"clz", countLeadingZeros},
                                          {"bfind", findTopBit},
                                          {"mov", move},
                                          {"mov.b128", moveWide}};
  return kHandlers;
}

} // namespace smemlint::lower::ptx
