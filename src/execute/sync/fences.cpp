#include "execute/sync/fences.h"

#include <utility>

namespace smemlint::execute {

void Fences::fence(const Instruction &instruction) {
  Clocks &clocks = detector_.order.clocks;
  const auto kind = static_cast<FenceKind>(instruction.detail);
  charge(group_.threads.size() * 4);
  for (const ThreadId thread : group_.threads) {
    ThreadState &state = threads_[thread];
    if (instruction.op == Op::ProxyFence) {
      detector_.proxyFences.add(clocks.release(thread), step_);
      continue;
    }
    if (kind == FenceKind::Full || kind == FenceKind::Acquire) {
      clocks.acquire(thread, std::exchange(state.seen, nullptr));
    }
    if (kind == FenceKind::Full || kind == FenceKind::Release) {
      state.fenced = clocks.release(thread);
    }
    if (kind == FenceKind::MBarrierInit) {
      state.fencedInitialised = state.initialised.size();
    }
  }
}

void Fences::noteInitialised(ThreadId thread, Epoch mbarrier) {
  threads_[thread].initialised.push_back(mbarrier);
}

void Fences::release(ThreadId thread, Clocks::Meeting &meeting, bool relaxed) {
  if (!relaxed) {
    detector_.order.clocks.release(thread, meeting);
    return;
  }
  const ThreadState &state = threads_[thread];
  if (state.fenced) {
    meeting.add(*state.fenced);
  }
  for (const Epoch &mbarrier : std::span(state.initialised).first(state.fencedInitialised)) {
    meeting.add(mbarrier);
  }
}

void Fences::acquire(ThreadId thread, const Clocks::Snapshot &snapshot, bool relaxed) {
  ThreadState &state = threads_[thread];
  if (!relaxed) {
    detector_.order.clocks.acquire(thread, snapshot);
  } else if (std::exchange(state.lastSeen, snapshot) != snapshot) {
    detector_.order.clocks.join(state.seen, snapshot);
  }
}

void Fences::publish(const Instruction &instruction, ThreadId thread, const Place &place) {
  if (instruction.has(kRelease) || (isStrong(instruction) && threads_[thread].fenced)) {
    release(thread, place.storage->published[place.offset], !instruction.has(kRelease));
  }
}

void Fences::observe(const Instruction &instruction, ThreadId thread, const Place &place) {
  if (!isStrong(instruction)) {
    return;
  }
  if (shapes_.isPoll[current_]) {
    place.storage->polls[place.offset][thread] = {detector_.order.clocks.now(thread), step_};
  }
  const auto published = place.storage->published.find(place.offset);
  if (published == place.storage->published.end()) {
    return;
  }
  charge(geometry_.size() / 16);
  // What it learns depends on which write it happens to see.
  journal_.restOn(kOrder);
  acquire(thread, published->second.snapshot(), !instruction.has(kAcquire));
}

} // namespace smemlint::execute
