#include "lower/ptx/emitter.h"

namespace smemlint::lower::ptx {
namespace {

constexpr uint32_t kMBarrierAlignment = 8;
constexpr uint32_t kBulkAlignment = 16;
constexpr uint32_t kTensorAlignment = 128;

Value *undefined(Emitter &e) { return llvm::PoisonValue::get(e.ir.getInt64Ty()); }

void copy(Emitter &e) {
  Value *bytes = e.read(2, kU32);
  const auto *constant = llvm::dyn_cast<llvm::ConstantInt>(bytes);
  const uint32_t alignment = constant != nullptr ? constant->getZExtValue() : 4;
  if (alignment != 4 && alignment != 8 && alignment != 16) {
    e.fail();
  }
  e.effect({Op::AsyncCopy, 0, 0, alignment}, {e.address(0), e.address(1), bytes});
}

uint16_t bulkFlags(Emitter &e) {
  return (e.has("reduce") ? kAtomic : 0) | (e.has("cta_group::2") ? kPair : 0);
}

/// Adds `[mbarrier][, im2col offsets][, multicast mask]`, which start at operand `next`.
void addCompletion(Emitter &e, Values &operands, unsigned next) {
  operands.push_back(e.has("mbarrier") ? e.address(next++) : undefined(e));
  if (e.has("multicast")) {
    next += e.operand(next).kind == Operand::Kind::Vector ? 1 : 0;
    operands.push_back(e.read(next, kU32));
  }
}

/// `[to], [from], bytes, ...`
void bulkCopy(Emitter &e) {
  Values operands{e.address(0), e.address(1), e.read(2, kU32)};
  addCompletion(e, operands, 3);
  e.effect(opWith(Op::BulkCopy, BulkKind::Plain, bulkFlags(e), kBulkAlignment), operands);
}

/// `[to], [from], ...`, where the side in global memory is a tensor map with coordinates.
void tensorCopy(Emitter &e) {
  Values operands = e.has("mbarrier") ? Values{e.address(0), undefined(e), e.address(1)}
                                      : Values{undefined(e), e.address(1), e.address(0)};
  addCompletion(e, operands, 2);
  const bool fourRows = e.has("tile::gather4") || e.has("tile::scatter4");
  e.effect(opWith(Op::BulkCopy, fourRows ? BulkKind::FourRows : BulkKind::Tensor, bulkFlags(e),
                  kTensorAlignment),
           operands);
}

/// `st.async` and `red.async`: `[to], values, [mbarrier]`. They copy the values out of registers.
void storeAsync(Emitter &e) {
  const llvm::ArrayRef<Operand> sources = e.elements(1);
  const ValueType type = e.type();
  const auto bytes = static_cast<uint32_t>(sources.size() * type.bits / 8);
  auto *array = llvm::ArrayType::get(type.inIr(e.ir.getContext()), sources.size());
  Value *values = createSlot(*e.ir.GetInsertBlock()->getParent(), array);
  for (const auto [index, source] : llvm::enumerate(sources)) {
    e.ir.CreateStore(e.read(source, type), e.ir.CreateConstGEP2_32(array, values, 0, index));
  }
  // Without an mbarrier the target lies in global memory.
  if (e.has("mbarrier")) {
    e.effect(opWith(Op::BulkCopy, BulkKind::Small, e.name() == "red" ? kAtomic : 0, bytes),
             {e.address(0), values, e.u32(bytes), e.address(2)});
  }
}

/// `[answer], [mbarrier]`. Each answer is new data, and the same in all blocks that get it.
void tryCancel(Emitter &e) {
  constexpr uint32_t kAnswerBytes = 16;
  Values operands{e.address(0), e.op({Op::Fresh}, e.ir.getInt64Ty()), e.u32(kAnswerBytes),
                  e.address(1)};
  if (e.has("multicast")) {
    operands.push_back(e.u32(UINT16_MAX));
  }
  e.effect(opWith(Op::BulkCopy, BulkKind::Small, 0, kAnswerBytes), operands);
}

template <Queue Which> void commit(Emitter &e) { e.effect(opWith(Op::Commit, Which)); }

template <Queue Which> void waitGroup(Emitter &e) {
  e.effect(opWith(Op::WaitGroup, Which), {e.read(0, kU32)});
}

void waitAll(Emitter &e) {
  commit<Queue::Copy>(e);
  e.effect(opWith(Op::WaitGroup, Queue::Copy), {e.u32(0)});
}

OpCall onMBarrier(Op op, uint16_t flags = 0) { return {op, 0, flags, kMBarrierAlignment}; }

void arriveAfterCopies(Emitter &e) {
  e.effect(onMBarrier(Op::AsyncArrive, e.has("noinc") ? kNoIncrement : 0), {e.address(0)});
}

void commitTensorCore(Emitter &e) {
  Values operands{e.address(0)};
  if (e.has("multicast")) {
    operands.push_back(e.read(1, kU32));
  }
  e.effect(opWith(Op::AsyncArrive, Queue::TensorCore, kNoIncrement, kMBarrierAlignment), operands);
}

uint16_t relaxed(Emitter &e) { return e.has("relaxed") ? kRelaxed : 0; }

void invalidate(Emitter &e) { e.effect(onMBarrier(Op::MBarrierInvalidate), {e.address(0)}); }

void initialise(Emitter &e) {
  e.effect(onMBarrier(Op::MBarrierInit), {e.address(0), e.read(1, kU32)});
}

void expectBytes(Emitter &e) {
  e.effect(onMBarrier(Op::MBarrierExpect), {e.address(0), e.read(1, kU32)});
}

void completeBytes(Emitter &e) {
  e.effect(onMBarrier(Op::MBarrierExpect), {e.address(0), e.ir.CreateNeg(e.read(1, kU32))});
}

void arrive(Emitter &e) {
  Value *address = e.address(1);
  Value *count = e.u32(1);
  if (e.has("expect_tx")) {
    e.effect(onMBarrier(Op::MBarrierExpect), {address, e.read(2, kU32)});
  } else if (e.count() > 2) {
    count = e.read(2, kU32);
  }
  const uint16_t flags = relaxed(e) | (e.has("arrive_drop") ? kDrop : 0);
  e.write(e.op(onMBarrier(Op::MBarrierArrive, flags), e.ir.getInt64Ty(), {address, count}));
}

void test(Emitter &e) {
  const bool parity = e.has("parity");
  Value *phase = parity ? e.ir.CreateAnd(e.read(2, kU32), 1) : e.read(2, kU64);
  e.write(e.op(onMBarrier(Op::MBarrierTest, relaxed(e) | (parity ? kParity : 0)), e.ir.getInt1Ty(),
               {e.address(1), phase}));
}

void nothing(Emitter & /*unused*/) {}

} // namespace

llvm::ArrayRef<Handler> asyncHandlers() {
  static constexpr Handler kHandlers[] = {
      {"cp.async", copy},
      {"cp.async.commit_group", commit<Queue::Copy>},
      {"cp.async.wait_group", waitGroup<Queue::Copy>},
      {"cp.async.wait_all", waitAll},
      {"cp.async.mbarrier", arriveAfterCopies},
      {"cp.async.bulk", bulkCopy},
      {"cp.reduce.async.bulk", bulkCopy},
      {"cp.async.bulk.tensor", tensorCopy},
      {"cp.reduce.async.bulk.tensor", tensorCopy},
      {"st.async", storeAsync},
      {"red.async", storeAsync},
      {"clusterlaunchcontrol.try_cancel", tryCancel},
      {"tcgen05.commit", commitTensorCore},
      {"cp.async.bulk.commit_group", commit<Queue::Bulk>},
      {"cp.async.bulk.wait_group", waitGroup<Queue::Bulk>},
      {"wgmma.commit_group", commit<Queue::Mma>},
      {"wgmma.wait_group", waitGroup<Queue::Mma>},
      {"wgmma.fence", nothing},
      {"mbarrier.init", initialise},
      {"mbarrier.inval", invalidate},
      {"mbarrier.expect_tx", expectBytes},
      {"mbarrier.complete_tx", completeBytes},
      {"mbarrier.arrive", arrive},
      {"mbarrier.arrive_drop", arrive},
      {"mbarrier.test_wait", test},
      {"mbarrier.try_wait", test},
      {"mbarrier.pending_count", [](Emitter &e) { e.writeOpaque(); }}};
  return kHandlers;
}

} // namespace smemlint::lower::ptx
