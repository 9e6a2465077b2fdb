#pragma once

#include "smemlint/execute/value.h"
#include "smemlint/support/dim3.h"

#include <array>
#include <memory>
#include <span>
#include <vector>

namespace smemlint::execute {

/// A moment in the life of a thread or of another agent, such as an mbarrier. Clock 0 is never.
struct Epoch {
  uint32_t agent = 0;
  uint32_t clock = 0;
};

/// The happens-before order, as vector clocks. Threads that met at a barrier share one vector, and
/// what a thread learns within its warp is kept apart, so that neither costs a vector per thread.
class Clocks {
public:
  using Vector = std::vector<uint32_t>;
  using Snapshot = std::shared_ptr<const Vector>;
  using WarpVector = std::array<uint32_t, kWarpSize>;

  /// All that one thread knew at some moment.
  struct View {
    Snapshot block;
    std::shared_ptr<const WarpVector> warp;
    Epoch own;

    [[nodiscard]] bool knows(const Epoch &epoch) const {
      return epoch.agent == own.agent ||
             (epoch.agent < block->size() && (*block)[epoch.agent] >= epoch.clock) ||
             (warp && epoch.agent / kWarpSize == own.agent / kWarpSize &&
              (*warp)[epoch.agent % kWarpSize] >= epoch.clock);
    }
  };

  /// Collects what arriving threads know.
  class Meeting {
  public:
    void add(const View &view);
    void add(const Epoch &epoch);
    void add(const Snapshot &snapshot);
    [[nodiscard]] bool knows(const Epoch &epoch) const {
      return epoch.agent < clocks_.size() && clocks_[epoch.agent] >= epoch.clock;
    }
    [[nodiscard]] Snapshot snapshot();

  private:
    Vector clocks_;
    View last_;
    Snapshot cached_;
  };

  /// Threads are numbered so that each warp starts at a multiple of 32.
  explicit Clocks(uint32_t threads);

  uint32_t newAgent() { return agents_++; }
  [[nodiscard]] Epoch now(ThreadId thread) const { return views_[thread].own; }

  [[nodiscard]] bool knows(ThreadId thread, const Epoch &epoch) const {
    return views_[thread].knows(epoch);
  }
  /// What the thread knows, less what it has learned within its warp. Threads often share it.
  [[nodiscard]] const Snapshot &heardBy(ThreadId thread) const { return views_[thread].block; }

  /// What the thread knows now. Its later accesses are not part of that.
  View release(ThreadId thread);
  void release(ThreadId thread, Meeting &meeting);
  void acquire(ThreadId thread, const Snapshot &snapshot) { join(views_[thread].block, snapshot); }
  /// Either may be null, for nothing.
  void join(Snapshot &known, const Snapshot &snapshot);
  /// The cheaper acquire for a snapshot that holds all that the thread knows.
  void adopt(ThreadId thread, const Snapshot &snapshot);
  void syncWarp(std::span<const ThreadId> lanes);

private:
  std::vector<View> views_;
  uint32_t agents_;
  /// The last join, which the other threads of a group will ask for too.
  std::array<Snapshot, 3> lastJoin_;
};

} // namespace smemlint::execute
