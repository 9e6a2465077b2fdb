#include "lower/ptx/emitter.h"

#include <llvm/IR/IntrinsicsNVPTX.h>

namespace smemlint::lower::ptx {
namespace {

Value *activeMask(Emitter &e) { return e.op({Op::ActiveMask}, e.ir.getInt32Ty()); }

/// The forms without `.sync` act on the lanes that happen to be there.
Value *memberMask(Emitter &e) {
  return e.has("sync") ? e.read(e.count() - 1, kU32) : activeMask(e);
}

uint16_t barrierFlags(Emitter &e) {
  const bool aligned = e.name() == "bar" || e.has("aligned");
  return (aligned ? 0 : kUnaligned) | (e.has("arrive") ? kNoWait : 0);
}

void reducingBarrier(Emitter &e) {
  const bool counts = e.has("popc");
  const Reduction logical = e.has("and") ? Reduction::All : Reduction::Any;
  const Values operands{e.read(1, kU32), e.count() > 3 ? e.read(2, kU32) : e.u32(0),
                        e.read(e.count() - 1, kPredicate)};
  e.write(e.op(opWith(Op::Barrier, counts ? Reduction::Count : logical, barrierFlags(e)),
               counts ? e.ir.getInt32Ty() : e.ir.getInt1Ty(), operands));
}

void barrier(Emitter &e) {
  if (e.has("red")) {
    reducingBarrier(e);
    return;
  }
  e.effect({Op::Barrier, 0, barrierFlags(e)},
           {e.read(0, kU32), e.count() > 1 ? e.read(1, kU32) : e.u32(0)});
}

void warpBarrier(Emitter &e) { e.effect({Op::WarpSync}, {e.read(0, kU32)}); }

void clusterArrive(Emitter &e) {
  e.effect({Op::ClusterArrive, 0, static_cast<uint16_t>(e.has("relaxed") ? kRelaxed : 0)});
}

void clusterWait(Emitter &e) { e.effect({Op::ClusterWait}); }

FenceKind fenceKind(Emitter &e) {
  if (e.has("mbarrier_init")) {
    return FenceKind::MBarrierInit;
  }
  if (e.has("acquire")) {
    return FenceKind::Acquire;
  }
  return e.has("release") ? FenceKind::Release : FenceKind::Full;
}

void fence(Emitter &e) { e.effect(opWith(Op::Fence, fenceKind(e))); }

/// The one-way forms also take part in a release or an acquire pattern.
void proxyFence(Emitter &e) {
  if ((!e.has("async") || e.has("global")) && !e.has("async_generic")) {
    return;
  }
  if (e.has("acquire")) {
    fence(e);
  }
  e.effect({Op::ProxyFence});
  if (e.has("release")) {
    fence(e);
  }
}

void shuffle(Emitter &e) {
  ShuffleMode mode = ShuffleMode::Index;
  if (e.has("up") || e.has("down")) {
    mode = e.has("up") ? ShuffleMode::Up : ShuffleMode::Down;
  } else if (e.has("bfly")) {
    mode = ShuffleMode::Butterfly;
  }
  const Values operands{memberMask(e), e.read(1, kU32), e.read(2, kU32), e.read(3, kU32)};
  e.writeResults(opWith(Op::Shuffle, mode), operands);
}

Value *voteOn(Emitter &e, Reduction reduction, Value *mask, Value *predicate) {
  return e.op(opWith(Op::Vote, reduction),
              reduction == Reduction::Ballot ? e.ir.getInt32Ty() : e.ir.getInt1Ty(),
              {mask, predicate});
}

void vote(Emitter &e) {
  Value *mask = memberMask(e);
  Value *predicate = e.read(1, kPredicate);
  if (e.has("ballot")) {
    e.write(voteOn(e, Reduction::Ballot, mask, predicate));
  } else if (e.has("uni")) {
    Value *all = voteOn(e, Reduction::All, mask, predicate);
    e.write(e.ir.CreateICmpEQ(all, voteOn(e, Reduction::Any, mask, predicate)));
  } else {
    e.write(voteOn(e, e.has("all") ? Reduction::All : Reduction::Any, mask, predicate));
  }
}

void match(Emitter &e) {
  Value *mask = memberMask(e);
  Value *equal = e.op({Op::Match}, e.ir.getInt32Ty(), {mask, e.read(1, e.type())});
  if (e.has("any")) {
    e.write(equal);
    return;
  }
  Value *present = voteOn(e, Reduction::Ballot, mask, e.ir.getTrue());
  Value *all = voteOn(e, Reduction::All, mask, e.ir.CreateICmpEQ(equal, present));
  e.writePair(e.ir.CreateSelect(all, present, e.u32(0)), all);
}

Op combiningOp(Emitter &e) {
  const ValueType type = e.type();
  if (type.isFloat()) {
    return e.has("min") ? Op::FMin : Op::FMax;
  }
  for (const auto &[name, op] :
       {std::pair{"min", type.isSigned() ? Op::SMin : Op::UMin},
        std::pair{"max", type.isSigned() ? Op::SMax : Op::UMax}, std::pair{"and", Op::And},
        std::pair{"or", Op::Or}, std::pair{"xor", Op::Xor}}) {
    if (e.has(name)) {
      return op;
    }
  }
  return Op::Add;
}

void reduce(Emitter &e) {
  Value *value = e.read(1, e.type());
  e.write(e.op(opWith(Op::WarpReduce, combiningOp(e)), value->getType(), {memberMask(e), value}));
}

void elect(Emitter &e) {
  Value *leader = e.op({Op::Elect}, e.ir.getInt32Ty(), {memberMask(e)});
  e.writePair(leader, e.ir.CreateICmpEQ(leader, e.special(SpecialRegister::Lane)));
}

template <llvm::Intrinsic::ID Ending> void endThread(Emitter &e) {
  e.ir.CreateIntrinsic(Ending, {});
  e.ir.CreateUnreachable();
  e.ir.SetInsertPoint(
      llvm::BasicBlock::Create(e.ir.getContext(), "", e.ir.GetInsertBlock()->getParent()));
}

void nothing(Emitter & /*unused*/) {}

} // namespace

llvm::ArrayRef<Handler> synchronisationHandlers() {
  static constexpr Handler kHandlers[] = {
      {"bar", barrier},
      {"barrier", barrier},
      {"bar.warp", warpBarrier},
      {"barrier.cluster.arrive", clusterArrive},
      {"barrier.cluster.wait", clusterWait},
      {"membar", fence},
      {"fence", fence},
      {"membar.proxy", proxyFence},
      {"fence.proxy", proxyFence},
      {"shfl", shuffle},
      {"vote", vote},
      {"match", match},
      {"redux", reduce},
      {"elect", elect},
      {"activemask", [](Emitter &e) { e.write(activeMask(e)); }},
      {"trap", endThread<llvm::Intrinsic::trap>},
      {"brkpt", endThread<llvm::Intrinsic::trap>},
      {"exit", endThread<llvm::Intrinsic::nvvm_exit>},
      {"nanosleep", nothing},
      {"pmevent", nothing},
      {"setmaxnreg", nothing},
      {"griddepcontrol", nothing}};
  return kHandlers;
}

} // namespace smemlint::lower::ptx
