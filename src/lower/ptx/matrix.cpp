#include "lower/ptx/emitter.h"

namespace smemlint::lower::ptx {
namespace {

constexpr uint32_t kRowBytes = 16;
constexpr uint32_t kRowsPerMatrix = 8;
constexpr uint32_t kWarpgroupThreads = 128;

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

/// Finds the 16-byte pieces of a `wgmma` operand, by the canonical layouts of the PTX ISA.
class MatrixDescriptor {
public:
  MatrixDescriptor(Emitter &e, Value *bits)
      : ir_(e.ir), start_(field(bits, 0)), leading_(field(bits, 16)), stride_(field(bits, 32)) {
    Value *mode = ir_.CreateTrunc(ir_.CreateLShr(bits, 62), ir_.getInt32Ty());
    swizzled_ = ir_.CreateIsNotNull(mode);
    piecesPerRow_ =
        ir_.CreateSelect(swizzled_, ir_.CreateLShr(ir_.getInt32(16), mode), ir_.getInt32(1));
  }

  Value *address(Value *piece, Value *transposed) {
    Value *across = offsetAlongRows(piece);
    Value *plain = ir_.CreateAdd(start_, ir_.CreateSelect(transposed, across, offsetAlongK(piece)));
    Value *line = ir_.CreateLShr(plain, 7);
    Value *flipped = ir_.CreateAnd(line, ir_.CreateSub(piecesPerRow_, ir_.getInt32(1)));
    return ir_.CreateZExt(ir_.CreateXor(plain, ir_.CreateShl(flipped, 4)), ir_.getInt64Ty());
  }

private:
  Value *field(Value *bits, unsigned position) {
    Value *units = ir_.CreateAnd(ir_.CreateLShr(bits, position), 0x3fff);
    return ir_.CreateShl(ir_.CreateTrunc(units, ir_.getInt32Ty()), 4);
  }

  /// The offset of a row within its group of eight.
  Value *rowOffset(Value *row) {
    return ir_.CreateShl(ir_.CreateMul(ir_.CreateAnd(row, 7), piecesPerRow_), 4);
  }

  Value *addProduct(Value *sum, Value *count, Value *step) {
    return ir_.CreateAdd(sum, ir_.CreateMul(count, step));
  }

  /// K-major: each row has two pieces.
  Value *offsetAlongK(Value *piece) {
    Value *row = ir_.CreateLShr(piece, 1);
    Value *offset = rowOffset(row);
    offset = addProduct(offset, ir_.CreateLShr(row, 3), stride_);
    Value *step = ir_.CreateSelect(swizzled_, ir_.getInt32(kRowBytes), leading_);
    return addProduct(offset, ir_.CreateAnd(piece, 1), step);
  }

  /// M- or N-major: a piece holds eight rows for one of sixteen values of k.
  Value *offsetAlongRows(Value *piece) {
    Value *k = ir_.CreateAnd(piece, 15);
    Value *group = ir_.CreateLShr(piece, 4);
    Value *kStep = ir_.CreateSelect(swizzled_, stride_, leading_);
    Value *groupStep = ir_.CreateSelect(swizzled_, leading_, stride_);
    Value *offset = rowOffset(k);
    offset = addProduct(offset, ir_.CreateLShr(k, 3), kStep);
    offset = addProduct(offset, ir_.CreateUDiv(group, piecesPerRow_), groupStep);
    return addProduct(offset, ir_.CreateURem(group, piecesPerRow_), ir_.getInt32(kRowBytes));
  }

  llvm::IRBuilderBase &ir_;
  Value *start_;
  Value *leading_;
  Value *stride_;
  Value *swizzled_ = nullptr;
  Value *piecesPerRow_ = nullptr;
};

/// Shares the operand's pieces out among the warpgroup's threads.
void readOperand(Emitter &e, unsigned index, uint32_t rows, Value *transposed) {
  MatrixDescriptor descriptor(e, e.read(index, kU64));
  Value *warp = e.ir.CreateShl(e.ir.CreateAnd(e.special(SpecialRegister::Warp), 3), 5);
  Value *thread = e.ir.CreateAdd(warp, e.special(SpecialRegister::Lane));
  const uint32_t pieces = 2 * rows;
  for (uint32_t first = 0; first < pieces; first += kWarpgroupThreads) {
    Value *piece = e.ir.CreateURem(e.ir.CreateAdd(thread, e.u32(first)), e.u32(pieces));
    e.effect({Op::AsyncRead}, {descriptor.address(piece, transposed), e.u32(kRowBytes)});
  }
}

/// `d, a, b, ...`, where `a` is a descriptor or registers. Only 16-bit factors can be transposed;
/// the last operands then say which are.
void warpgroupMultiply(Emitter &e) {
  const Shape shape = shapeOf(e);
  const bool transposable = e.type(1).bits == 16;
  const auto transposed = [&](unsigned fromEnd) {
    return transposable ? e.read(e.count() - fromEnd, kPredicate) : e.ir.getFalse();
  };
  if (e.operand(1).kind != Operand::Kind::Vector) {
    readOperand(e, 1, shape.m, transposed(2));
  }
  readOperand(e, 2, shape.n, transposed(1));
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
