#include "execute/scheduler.h"

#include <algorithm>

namespace smemlint::execute {

namespace {

void merge(Group &into, const Group &other) {
  std::vector<ThreadId> threads(into.threads.size() + other.threads.size());
  std::ranges::merge(into.threads, other.threads, threads.begin());
  into.threads = std::move(threads);
  Control &control = into.control;
  control.assumed = std::max(control.assumed, other.control.assumed);
  control.data = std::max(control.data, other.control.data);
  control.elected = std::max(control.elected, other.control.elected);
}

void moveAll(std::vector<Group> &from, std::vector<Group> &to) {
  std::ranges::move(from, std::back_inserter(to));
  from.clear();
}

} // namespace

Scheduler::Scheduler(const Geometry &geometry, size_t blocks, size_t loopCount,
                     std::span<const uint32_t> warpOrder)
    : visits(blocks), loops(loopCount), threads_(geometry.size()),
      live_(geometry.blockThreads * geometry.ranks) {
  Group all;
  for (uint32_t thread = 0; thread < threads_.size(); ++thread) {
    threads_[thread].exited = thread % geometry.rankStride >= geometry.blockThreads;
    if (!threads_[thread].exited) {
      all.threads.push_back(static_cast<ThreadId>(thread));
    }
  }
  if (warpOrder.empty()) {
    ready_.push_back(std::move(all));
    return;
  }
  for (const Threads warp : warpsOf(all.threads)) {
    const uint32_t index = priorities_.size();
    const auto listed = std::ranges::find(warpOrder, index);
    priorities_.push_back(listed - warpOrder.begin() + (listed == warpOrder.end() ? index : 0));
    ready_.push_back({{warp.begin(), warp.end()}});
  }
}

std::tuple<uint32_t, uint32_t, uint32_t> Scheduler::turnOf(const Group &other) const {
  return {priorities_.empty() ? 0 : priorities_[other.threads.front() / kWarpSize], other.block,
          other.position};
}

/// The earliest group runs first, so that the sides of a branch meet again at its join.
bool Scheduler::pick() {
  if (someoneWoke_) {
    wake();
  }
  if (ready_.empty()) {
    return false;
  }
  const auto earliest =
      std::ranges::min_element(ready_, {}, [&](const Group &other) { return turnOf(other); });
  group = std::move(*earliest);
  ready_.erase(earliest);
  std::erase_if(ready_, [&](const Group &other) {
    const bool meets = turnOf(other) == turnOf(group);
    if (meets) {
      merge(group, other);
    }
    return meets;
  });
  return true;
}

void Scheduler::setAsideBlocked() {
  if (!group.threads.empty()) {
    blocked_.push_back(std::move(group));
    someoneWoke_ = true;
  }
}

void Scheduler::wake() {
  someoneWoke_ = false;
  for (Group &waiting : blocked_) {
    Group awake{{}, waiting.block, waiting.position, waiting.control};
    std::erase_if(waiting.threads, [&](ThreadId thread) {
      if (!threads_[thread].blocked) {
        awake.threads.push_back(thread);
      }
      return !threads_[thread].blocked;
    });
    if (!awake.threads.empty()) {
      ready_.push_back(std::move(awake));
    }
  }
  std::erase_if(blocked_, [](const Group &waiting) { return waiting.threads.empty(); });
}

void Scheduler::exit() {
  for (const ThreadId thread : group.threads) {
    threads_[thread].exited = true;
  }
  live_ -= group.threads.size();
}

void Scheduler::block(ThreadId thread, uint32_t instruction) {
  threads_[thread].blocked = true;
  threads_[thread].waitsAt = instruction;
}

void Scheduler::unblock(ThreadId thread) {
  threads_[thread].blocked = false;
  someoneWoke_ = true;
}

bool Scheduler::resumeYielded() {
  const bool any = !yielded_.empty();
  moveAll(yielded_, ready_);
  return any;
}

uint64_t Scheduler::fingerprint() const {
  uint64_t sum = 0;
  for (const std::vector<Group> *groups : {&ready_, &blocked_, &yielded_}) {
    for (const Group &other : *groups) {
      sum +=
          mix(mix(other.block, other.position), mix(other.threads.front(), other.threads.size()));
    }
  }
  return sum;
}

} // namespace smemlint::execute
