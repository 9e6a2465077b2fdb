#include "lower/ptx/emitter.h"

namespace smemlint::lower::ptx {
namespace {

constexpr uint32_t kRowBytes = 16;
constexpr uint32_t kRowsPerMatrix = 8;

/// The `m16n8k16` of an opcode.
struct Shape {
  uint32_t m = 0;
  uint32_t n = 0;
  uint32_t k = 0;
};

Shape shapeOf(Emitter &e) {
  for (llvm::StringRef text : e.modifiers()) {
    Shape shape;
    if (text.consume_front("m") && !text.consumeInteger(10, shape.m) && text.consume_front("n") &&
        !text.consumeInteger(10, shape.n) && shape.m <= 256 && shape.n <= 256) {
      if (text.consume_front("k")) {
        text.consumeInteger(10, shape.k);
      }
      return shape;
    }
  }
  e.fail();
  return {};
}

Value *mix(Emitter &e, unsigned variant, llvm::ArrayRef<Value *> inputs) {
  return e.op(e.opaque(variant), e.ir.getInt32Ty(), inputs);
}

Value *fromLane(Emitter &e, Value *value, Value *lane) {
  return e.op(opWith(Op::Shuffle, ShuffleMode::Index), e.ir.getInt32Ty(),
              {e.u32(~0U), value, lane, e.u32(31)});
}

/// Runs `body` in the lanes that supply a row's address: eight for each register.
void inRowLanes(Emitter &e, Value *lane, size_t registers, llvm::function_ref<void()> body) {
  if (registers >= 4) {
    body();
  } else {
    e.when(e.ir.CreateICmpULT(lane, e.u32(kRowsPerMatrix * registers)), body);
  }
}

/// Each register becomes a function of the rows that it comes from. Its exact bits are not worth
/// four times the shuffles, as they only ever feed a multiplication.
void loadMatrix(Emitter &e) {
  const llvm::ArrayRef<Operand> registers = e.elements(0);
  Value *lane = e.special(SpecialRegister::Lane);
  llvm::AllocaInst *slot = createSlot(*e.ir.GetInsertBlock()->getParent(), e.ir.getInt32Ty());
  e.ir.CreateStore(e.u32(0), slot);
  inRowLanes(e, lane, registers.size(), [&] {
    Value *words = e.op({Op::Load, 0, kWarpWide, kRowBytes},
                        llvm::FixedVectorType::get(e.ir.getInt32Ty(), 4), {e.address(1)});
    Values parts;
    for (uint64_t index = 0; index < 4; ++index) {
      parts.push_back(e.ir.CreateExtractElement(words, index));
    }
    e.ir.CreateStore(mix(e, 0, parts), slot);
  });
  Value *row = e.ir.CreateLoad(e.ir.getInt32Ty(), slot);
  const bool transposed = e.has("trans");
  Value *first = transposed ? e.ir.CreateShl(e.ir.CreateAnd(lane, 3), 1) : e.ir.CreateLShr(lane, 2);
  for (const auto [index, destination] : llvm::enumerate(registers)) {
    Value *source = e.ir.CreateAdd(first, e.u32(kRowsPerMatrix * index));
    Values inputs{lane, fromLane(e, row, source)};
    if (transposed) {
      inputs.push_back(fromLane(e, row, e.ir.CreateAdd(source, e.u32(1))));
    }
    e.write(destination, mix(e, 1, inputs));
  }
}

void storeMatrix(Emitter &e) {
  const Values registers = e.readAll(1, 2);
  Value *lane = e.special(SpecialRegister::Lane);
  Value *own = mix(e, 0, registers);
  Value *first = e.ir.CreateShl(e.ir.CreateAnd(lane, kRowsPerMatrix - 1), 2);
  Values operands{e.address(0)};
  for (uint32_t word = 0; word < 4; ++word) {
    operands.push_back(mix(e, 1, {lane, fromLane(e, own, e.ir.CreateAdd(first, e.u32(word)))}));
  }
  inRowLanes(e, lane, registers.size(),
             [&] { e.effect({Op::Store, 0, kWarpWide, kRowBytes}, operands); });
}

/// The address, row bytes, rows and stride bytes of a `wmma` operand. A "row" is contiguous.
Values describeTile(Emitter &e, unsigned addressIndex) {
  const Shape shape = shapeOf(e);
  uint32_t rows = e.has("b") ? shape.k : shape.m;
  uint32_t columns = e.has("a") ? shape.k : shape.n;
  if (e.has("col")) {
    std::swap(rows, columns);
  }
  const uint32_t bits = e.type().bits;
  Value *stride = e.count() > 2 ? e.read(2, kU32) : e.u32(columns);
  return {e.address(addressIndex), e.u32(columns * bits / 8), e.u32(rows),
          e.ir.CreateLShr(e.ir.CreateMul(stride, e.u32(bits)), 3)};
}

/// The manual asks for 32 bytes, but only the factors that go through `ldmatrix` fault on less.
uint32_t tileAlignment(Emitter &e) {
  const uint32_t bits = e.type().bits;
  return (e.has("a") || e.has("b")) && bits == 16 ? kRowBytes : std::max(bits / 8, 1U);
}

void loadTile(Emitter &e) {
  e.writeResults({Op::LoadTile, 0, 0, tileAlignment(e)}, describeTile(e, 1));
}

void storeTile(Emitter &e) {
  Values operands = describeTile(e, 0);
  operands.append(e.readAll(1, 2));
  e.effect({Op::StoreTile, 0, 0, tileAlignment(e)}, operands);
}

/// Equal inputs give each lane a different part of the result.
void warpFunction(Emitter &e) {
  Values inputs = e.readAll(1, e.count());
  inputs.push_back(e.special(SpecialRegister::Lane));
  e.writeResults(e.opaque(), inputs);
}

/// `d, a, b, ...`, where `a` is a descriptor or registers. Only 16-bit factors can be transposed;
/// the last operands then say which are. Each warp reads its own rows of `a`, and all of `b`.
void warpgroupMultiply(Emitter &e) {
  const Shape shape = shapeOf(e);
  const bool transposable = e.type(1).bits == 16;
  const auto transposedBytes = [&](unsigned fromEnd) {
    return transposable
               ? e.ir.CreateSelect(e.read(e.count() - fromEnd, kPredicate), e.u32(2), e.u32(0))
               : e.u32(0);
  };
  if (e.operand(1).kind != Operand::Kind::Vector) {
    e.effect(opWith(Op::AsyncRead, Queue::Mma, kWarpWide),
             {e.read(1, kU64), e.u32(shape.m), e.u32(kBytesAlongK), transposedBytes(2)});
  }
  e.effect(opWith(Op::AsyncRead, Queue::Mma),
           {e.read(2, kU64), e.u32(shape.n), e.u32(kBytesAlongK * (e.has("sp") ? 2 : 1)),
            transposedBytes(1)});
  e.writeResults({Op::Fresh}, {});
}

} // namespace

llvm::ArrayRef<Handler> matrixHandlers() {
  static constexpr Handler kHandlers[] = {
      {"ldmatrix", loadMatrix},    {"stmatrix", storeMatrix},
      {"wmma.load", loadTile},     {"wmma.store", storeTile},
      {"wmma.mma", warpFunction},  {"mma", warpFunction},
      {"movmatrix", warpFunction}, {"wgmma.mma_async", warpgroupMultiply}};
  return kHandlers;
}

} // namespace smemlint::lower::ptx
