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

/// Plain: `[to], [from], bytes[, [mbarrier]]`. Tensor: `[to], [from][, [mbarrier]]`, where one
/// side is a tensor map, which holds the size. A multicast mask follows any im2col offsets.
void bulkCopy(Emitter &e) {
  const bool tensor = e.has("tensor");
  unsigned next = tensor ? 2 : 3;
  Values operands{e.address(0), e.address(1), tensor ? undefined(e) : e.read(2, kU32),
                  e.has("mbarrier") ? e.address(next++) : undefined(e)};
  if (e.has("multicast")) {
    next += e.operand(next).kind == Operand::Kind::Vector ? 1 : 0;
    operands.push_back(e.read(next, kU32));
  }
  e.effect({Op::BulkCopy, 0, static_cast<uint16_t>(e.has("reduce") ? kAtomic : 0),
            tensor ? kTensorAlignment : kBulkAlignment},
           operands);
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
  e.write(e.op(onMBarrier(Op::MBarrierArrive, e.has("arrive_drop") ? kDrop : 0), e.ir.getInt64Ty(),
               {address, count}));
}

void test(Emitter &e) {
  const bool parity = e.has("parity");
  Value *phase = parity ? e.ir.CreateAnd(e.read(2, kU32), 1) : e.read(2, kU64);
  e.write(e.op(onMBarrier(Op::MBarrierTest, parity ? kParity : 0), e.ir.getInt1Ty(),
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
      {"cp.async.bulk.commit_group", commit<Queue::Bulk>},
      {"cp.async.bulk.wait_group", waitGroup<Queue::Bulk>},
      {"wgmma.commit_group", commit<Queue::Mma>},
      {"wgmma.wait_group", waitGroup<Queue::Mma>},
      {"wgmma.fence", nothing},
      {"mbarrier.init", initialise},
      {"mbarrier.inval", nothing},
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
