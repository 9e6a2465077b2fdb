#include "execute/sync/fences.h"

namespace smemlint::execute {

void Fences::fence(const Instruction &instruction) {
  charge(group_.threads.size() * 4);
  for (const ThreadId thread : group_.threads) {
    if (instruction.op == Op::ProxyFence) {
      detector_.order.clocks.release(thread, detector_.proxyFenced);
      continue;
    }
    ThreadState &state = threads_[thread];
    detector_.order.clocks.acquire(thread, state.seen);
    state.seen.reset();
    state.fenced = detector_.order.clocks.release(thread);
  }
}

void Fences::publish(const Instruction &instruction, ThreadId thread, const Place &place) {
  if (instruction.has(kRelease)) {
    detector_.order.clocks.release(thread, place.storage->published[place.offset]);
  } else if (isStrong(instruction) && threads_[thread].fenced) {
    place.storage->published[place.offset].add(*threads_[thread].fenced);
  }
}

void Fences::observe(const Instruction &instruction, ThreadId thread, const Place &place) {
  if (!isStrong(instruction)) {
    return;
  }
  const auto published = place.storage->published.find(place.offset);
  if (published == place.storage->published.end()) {
    return;
  }
  charge(geometry_.size() / 16);
  // What it learns depends on which write it happens to see.
  journal_.restOn(kOrder);
  if (instruction.has(kAcquire)) {
    detector_.order.clocks.acquire(thread, published->second.snapshot());
  } else {
    threads_[thread].seen = published->second.snapshot();
  }
}

} // namespace smemlint::execute
