// Blackwell's tcgen05 instructions, as far as they reach shared memory.

#include "lower/ptx/emitter.h"

namespace smemlint::lower::ptx {
namespace {

bool forTwoBlocks(Emitter &e) { return e.has("cta_group::2"); }

void readMatrix(Emitter &e, unsigned descriptor, Value *rows, uint32_t bytesAlongK,
                Value *transposedBytes) {
  e.effect(opWith(Op::AsyncRead, Queue::TensorCore, forTwoBlocks(e) ? kPair : 0),
           {e.read(descriptor, kU64), rows, e.u32(bytesAlongK), transposedBytes});
}

uint32_t elementBytes(Emitter &e) {
  if (e.has("kind::tf32")) {
    return 4;
  }
  return e.has("kind::f16") ? 2 : 1;
}

/// `[d], a, b[, [metadata]], instruction descriptor, ...`, where `a` is a descriptor or lies in
/// tensor memory. Each block of a pair holds half the rows of both factors.
void multiply(Emitter &e) {
  const bool sparse = e.has("sp");
  Value *shape = e.read(sparse ? 4 : 3, kU32);
  const auto field = [&](unsigned position, unsigned bits, uint32_t unit) {
    Value *units = e.ir.CreateAnd(e.ir.CreateLShr(shape, position), (1U << bits) - 1);
    return e.ir.CreateMul(units, e.u32(unit));
  };
  const uint32_t blocks = forTwoBlocks(e) ? 2 : 1;
  if (e.operand(1).kind != Operand::Kind::Address) {
    readMatrix(e, 1, field(24, 5, 16 / blocks), kBytesAlongK, field(15, 1, elementBytes(e)));
  }
  readMatrix(e, 2, field(17, 6, 8 / blocks), kBytesAlongK * (sparse ? 2 : 1),
             field(16, 1, elementBytes(e)));
}

/// `[tensor memory], descriptor`, with a shape such as `.128x256b`: rows, and bits in each.
void copyToTensorMemory(Emitter &e) {
  for (llvm::StringRef text : e.modifiers()) {
    uint32_t rows = 0;
    uint32_t bits = 0;
    if (!text.consumeInteger(10, rows) && text.consume_front("x") &&
        !text.consumeInteger(10, bits)) {
      readMatrix(e, 1, e.u32(rows), bits / 8, e.u32(0));
      return;
    }
  }
  e.fail();
}

/// The warp stores the address of its columns.
void allocate(Emitter &e) {
  Value *target = e.address(0);
  e.when(e.ir.CreateIsNull(e.special(SpecialRegister::Lane)), [&] {
    e.effect({Op::Store, 0, kWarpWide, 4}, {target, e.op({Op::Fresh}, e.ir.getInt32Ty())});
  });
}

/// `registers[, reduced value], [address], ...`
void loadFromTensorMemory(Emitter &e) {
  e.writeResults({Op::Fresh}, {e.special(SpecialRegister::Lane)});
  if (e.has("red")) {
    e.write(e.operand(1), e.op({Op::Fresh}, e.ir.getInt32Ty(), {e.special(SpecialRegister::Lane)}));
  }
}

/// It orders later products after a relaxed wait.
void fenceAfterSync(Emitter &e) { e.effect(opWith(Op::Fence, FenceKind::Acquire)); }

void nothing(Emitter & /*unused*/) {}

} // namespace

llvm::ArrayRef<Handler> tensorCoreHandlers() {
  static constexpr Handler kHandlers[] = {{"tcgen05.mma", multiply},
                                          {"tcgen05.cp", copyToTensorMemory},
                                          {"tcgen05.alloc", allocate},
                                          {"tcgen05.ld", loadFromTensorMemory},
                                          {"tcgen05.fence::after_thread_sync", fenceAfterSync},
                                          {"tcgen05.fence::before_thread_sync", nothing},
                                          {"tcgen05.st", nothing},
                                          {"tcgen05.shift", nothing},
                                          {"tcgen05.wait::ld", nothing},
                                          {"tcgen05.wait::st", nothing},
                                          {"tcgen05.dealloc", nothing},
                                          {"tcgen05.relinquish_alloc_permit", nothing}};
  return kHandlers;
}

} // namespace smemlint::lower::ptx
