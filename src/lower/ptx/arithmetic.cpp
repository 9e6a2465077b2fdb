#include "lower/ptx/emitter.h"

#include <llvm/ADT/StringSwitch.h>

namespace smemlint::lower::ptx {
namespace {

using llvm::CmpInst;
using llvm::Instruction;
namespace intrinsic = llvm::Intrinsic;

/// Emits the opaque form, and returns true, for types and modifiers that are not modelled.
bool leftOpaque(Emitter &e) {
  if (e.type().kind != ValueType::Kind::Packed && !e.has("sat") && !e.has("relu") &&
      !e.has("xorsign")) {
    return false;
  }
  e.writeOpaque();
  return true;
}

template <typename Choice>
Choice byType(ValueType type, Choice ifUnsigned, Choice ifSigned, Choice ifFloat) {
  if (type.isFloat()) {
    return ifFloat;
  }
  return type.isSigned() ? ifSigned : ifUnsigned;
}

template <Instruction::BinaryOps IfUnsigned, Instruction::BinaryOps IfSigned,
          Instruction::BinaryOps IfFloat>
void binary(Emitter &e) {
  if (leftOpaque(e)) {
    return;
  }
  const ValueType type = e.type();
  Value *a = e.read(1, type);
  e.write(e.ir.CreateBinOp(byType(type, IfUnsigned, IfSigned, IfFloat), a, e.read(2, type)));
}

template <intrinsic::ID IfUnsigned, intrinsic::ID IfSigned, intrinsic::ID IfFloat>
void extreme(Emitter &e) {
  if (leftOpaque(e)) {
    return;
  }
  const ValueType type = e.type();
  Value *result = e.read(1, type);
  for (unsigned index = 2; index < e.count(); ++index) {
    result = e.ir.CreateBinaryIntrinsic(byType(type, IfUnsigned, IfSigned, IfFloat), result,
                                        e.read(index, type));
  }
  e.write(result);
}

Value *product(Emitter &e, ValueType type) {
  Value *a = e.read(1, type);
  Value *b = e.read(2, type);
  if (type.isFloat()) {
    return e.ir.CreateFMul(a, b);
  }
  const bool narrow = e.name().ends_with("24");
  if (e.has("hi") && !narrow) {
    return e.op({type.isSigned() ? Op::SMulHigh : Op::UMulHigh}, a->getType(), {a, b});
  }
  const auto extend = [&](Value *factor) {
    if (narrow && type.isSigned()) {
      factor = e.ir.CreateAShr(e.ir.CreateShl(factor, 8), 8);
    } else if (narrow) {
      factor = e.ir.CreateAnd(factor, 0xffffff);
    }
    const bool wide = e.has("wide") || e.has("hi");
    return e.convert(factor, e.ir.getIntNTy(wide ? 2 * type.bits : type.bits), type.isSigned());
  };
  a = extend(a);
  Value *full = e.ir.CreateMul(a, extend(b));
  return e.has("hi") ? e.ir.CreateTrunc(e.ir.CreateLShr(full, 16), b->getType()) : full;
}

/// `mul`, `mad`, `fma` and their 24-bit forms.
void multiply(Emitter &e) {
  if (leftOpaque(e)) {
    return;
  }
  ValueType type = e.type();
  if ((e.name().ends_with("24") && type.bits != 32) || (e.has("wide") && type.bits > 32)) {
    e.fail();
    return;
  }
  Value *result = product(e, type);
  if (!e.name().starts_with("mul")) {
    type.bits = result->getType()->getScalarSizeInBits();
    Value *addend = e.read(3, type);
    result = type.isFloat() ? e.ir.CreateFAdd(result, addend) : e.ir.CreateAdd(result, addend);
  }
  e.write(result);
}

void negate(Emitter &e) {
  if (!leftOpaque(e)) {
    Value *a = e.read(1, e.type());
    e.write(e.type().isFloat() ? e.ir.CreateFNeg(a) : e.ir.CreateNeg(a));
  }
}

void absolute(Emitter &e) {
  if (!leftOpaque(e)) {
    Value *a = e.read(1, e.type());
    e.write(e.type().isFloat() ? e.ir.CreateUnaryIntrinsic(intrinsic::fabs, a)
                               : e.ir.CreateBinaryIntrinsic(intrinsic::smax, a, e.ir.CreateNeg(a)));
  }
}

template <intrinsic::ID Function> void floatFunction(Emitter &e) {
  if (e.type().isFloat()) {
    e.write(e.ir.CreateUnaryIntrinsic(Function, e.read(1, e.type())));
  } else {
    e.writeOpaque();
  }
}

std::optional<CmpInst::Predicate> comparison(Emitter &e, ValueType type) {
  struct Row {
    llvm::StringRef name;
    CmpInst::Predicate ifUnsigned, ifSigned, ifFloat;
  };
  static constexpr Row kRows[] = {{"eq", CmpInst::ICMP_EQ, CmpInst::ICMP_EQ, CmpInst::FCMP_OEQ},
                                  {"ne", CmpInst::ICMP_NE, CmpInst::ICMP_NE, CmpInst::FCMP_ONE},
                                  {"lt", CmpInst::ICMP_ULT, CmpInst::ICMP_SLT, CmpInst::FCMP_OLT},
                                  {"le", CmpInst::ICMP_ULE, CmpInst::ICMP_SLE, CmpInst::FCMP_OLE},
                                  {"gt", CmpInst::ICMP_UGT, CmpInst::ICMP_SGT, CmpInst::FCMP_OGT},
                                  {"ge", CmpInst::ICMP_UGE, CmpInst::ICMP_SGE, CmpInst::FCMP_OGE},
                                  {"lo", CmpInst::ICMP_ULT, CmpInst::ICMP_ULT, CmpInst::FCMP_OLT},
                                  {"ls", CmpInst::ICMP_ULE, CmpInst::ICMP_ULE, CmpInst::FCMP_OLE},
                                  {"hi", CmpInst::ICMP_UGT, CmpInst::ICMP_UGT, CmpInst::FCMP_OGT},
                                  {"hs", CmpInst::ICMP_UGE, CmpInst::ICMP_UGE, CmpInst::FCMP_OGE}};
  for (const Row &row : kRows) {
    if (e.has(row.name) && type.kind != ValueType::Kind::Packed) {
      return byType(type, row.ifUnsigned, row.ifSigned, row.ifFloat);
    }
  }
  return std::nullopt;
}

/// Applies the `.and`, `.or` or `.xor` of a comparison.
Value *combineWithPredicate(Emitter &e, Value *outcome) {
  if (e.count() < 4) {
    return outcome;
  }
  Value *other = e.read(3, kPredicate);
  if (e.has("and")) {
    return e.ir.CreateAnd(outcome, other);
  }
  return e.has("or") ? e.ir.CreateOr(outcome, other) : e.ir.CreateXor(outcome, other);
}

/// `setp`, and `set`, which names its result's type first.
void compare(Emitter &e) {
  const bool toPredicate = e.name() == "setp";
  const ValueType type = e.type(toPredicate ? 0 : 1);
  const auto predicate = comparison(e, type);
  if (!predicate || (!toPredicate && !e.type().isInteger())) {
    e.writeOpaque();
    return;
  }
  Value *a = e.read(1, type);
  Value *outcome = e.ir.CreateCmp(*predicate, a, e.read(2, type));
  Value *first = combineWithPredicate(e, outcome);
  if (toPredicate) {
    e.writePair(first, combineWithPredicate(e, e.ir.CreateNot(outcome)));
  } else {
    e.write(e.ir.CreateSExt(first, e.ir.getInt32Ty()));
  }
}

void select(Emitter &e) {
  Value *a = e.read(1, e.type());
  Value *b = e.read(2, e.type());
  e.write(e.ir.CreateSelect(e.read(3, kPredicate), a, b));
}

Value *roundToIntegral(Emitter &e, Value *value) {
  for (const llvm::StringRef modifier : e.modifiers()) {
    const auto function = llvm::StringSwitch<intrinsic::ID>(modifier)
                              .Case("rni", intrinsic::rint)
                              .Case("rzi", intrinsic::trunc)
                              .Case("rmi", intrinsic::floor)
                              .Case("rpi", intrinsic::ceil)
                              .Default(intrinsic::not_intrinsic);
    if (function != intrinsic::not_intrinsic) {
      return e.ir.CreateUnaryIntrinsic(function, value);
    }
  }
  return value;
}

void convertNumber(Emitter &e) {
  if (leftOpaque(e)) {
    return;
  }
  const ValueType to = e.type(0);
  const ValueType from = e.type(1);
  if (from.kind == ValueType::Kind::Packed || e.count() != 2) {
    e.writeOpaque();
    return;
  }
  llvm::Type *type = to.inIr(e.ir.getContext());
  Value *value = e.read(1, from);
  if (from.isFloat()) {
    value = roundToIntegral(e, value);
  }
  const auto cast = llvm::CastInst::getCastOpcode(value, from.isSigned(), type, to.isSigned());
  e.write(e.ir.CreateCast(cast, value, type), to.isSigned());
}

} // namespace

llvm::ArrayRef<Handler> arithmeticHandlers() {
  static constexpr Handler kHandlers[] = {
      {"add", binary<Instruction::Add, Instruction::Add, Instruction::FAdd>},
      {"sub", binary<Instruction::Sub, Instruction::Sub, Instruction::FSub>},
      {"div", binary<Instruction::UDiv, Instruction::SDiv, Instruction::FDiv>},
      {"rem", binary<Instruction::URem, Instruction::SRem, Instruction::FRem>},
      {"min", extreme<intrinsic::umin, intrinsic::smin, intrinsic::minnum>},
      {"max", extreme<intrinsic::umax, intrinsic::smax, intrinsic::maxnum>},
      {"mul", multiply},
      {"mad", multiply},
      {"fma", multiply},
      {"mul24", multiply},
      {"mad24", multiply},
      {"neg", negate},
      {"abs", absolute},
      {"sqrt", floatFunction<intrinsic::sqrt>},
      {"lg2", floatFunction<intrinsic::log2>},
      {"ex2", floatFunction<intrinsic::exp2>},
      {"set", compare},
      {"setp", compare},
      {"selp", select},
      {"cvt", convertNumber}};
  return kHandlers;
}

} // namespace smemlint::lower::ptx
