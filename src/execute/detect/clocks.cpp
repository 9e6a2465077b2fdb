#include "execute/detect/clocks.h"

#include <algorithm>

namespace smemlint::execute {

namespace {

void joinAt(Clocks::Vector &into, size_t start, std::span<const uint32_t> other) {
  into.resize(std::max(into.size(), start + other.size()));
  for (size_t index = 0; index < other.size(); ++index) {
    into[start + index] = std::max(into[start + index], other[index]);
  }
}

} // namespace

void Clocks::Meeting::add(const View &view) {
  if (view.block != last_.block) {
    joinAt(clocks_, 0, *view.block);
    last_.block = view.block;
  }
  if (view.warp && view.warp != last_.warp) {
    joinAt(clocks_, view.own.agent / kWarpSize * kWarpSize, *view.warp);
    last_.warp = view.warp;
  }
  add(view.own);
}

void Clocks::Meeting::add(const Epoch &epoch) {
  joinAt(clocks_, epoch.agent, {&epoch.clock, 1});
  cached_.reset();
}

void Clocks::Meeting::add(const Snapshot &snapshot) {
  joinAt(clocks_, 0, *snapshot);
  cached_.reset();
}

Clocks::Snapshot Clocks::Meeting::snapshot() {
  if (!cached_) {
    cached_ = std::make_shared<const Vector>(clocks_);
  }
  return cached_;
}

Clocks::Clocks(uint32_t threads) : agents_(threads) {
  const Snapshot nothing = std::make_shared<const Vector>(threads);
  for (uint32_t thread = 0; thread < threads; ++thread) {
    views_.push_back({nothing, nullptr, {thread, 1}});
  }
}

Clocks::View Clocks::release(ThreadId thread) {
  View view = views_[thread];
  ++views_[thread].own.clock;
  return view;
}

void Clocks::release(ThreadId thread, Meeting &meeting) {
  meeting.add(views_[thread]);
  ++views_[thread].own.clock;
}

void Clocks::join(Snapshot &known, const Snapshot &snapshot) {
  if (!known) {
    known = snapshot;
  }
  if (!snapshot || snapshot == known) {
    return;
  }
  auto &[before, added, after] = lastJoin_;
  if (before != known || added != snapshot) {
    Vector joined = *known;
    joinAt(joined, 0, *snapshot);
    lastJoin_ = {known, snapshot, std::make_shared<const Vector>(std::move(joined))};
  }
  known = after;
}

void Clocks::adopt(ThreadId thread, const Snapshot &snapshot) {
  views_[thread].block = snapshot;
  views_[thread].warp.reset();
}

void Clocks::syncWarp(std::span<const ThreadId> lanes) {
  const View &first = views_[lanes.front()];
  if (std::ranges::any_of(lanes,
                          [&](ThreadId lane) { return views_[lane].block != first.block; })) {
    Meeting meeting;
    for (const ThreadId lane : lanes) {
      release(lane, meeting);
    }
    for (const ThreadId lane : lanes) {
      adopt(lane, meeting.snapshot());
    }
    return;
  }
  auto joined = std::make_shared<WarpVector>();
  const WarpVector *last = nullptr;
  for (const ThreadId lane : lanes) {
    View &view = views_[lane];
    if (view.warp && view.warp.get() != last) {
      last = view.warp.get();
      std::ranges::transform(*joined, *last, joined->begin(), std::ranges::max);
    }
    (*joined)[lane % kWarpSize] = view.own.clock++;
  }
  for (const ThreadId lane : lanes) {
    views_[lane].warp = joined;
  }
}

} // namespace smemlint::execute
