#pragma once

#include "execute/geometry.h"
#include "smemlint/execute/oracle.h"

namespace smemlint::execute {

/// The branches that a group is still under. Each field is the block at which that ends.
struct Control {
  uint32_t assumed = 0; ///< A branch on an assumed input or on data.
  uint32_t data = 0;    ///< A branch on each thread's own data.
  uint32_t elected = 0; ///< An equality of such data.
  uint32_t split = 0;   ///< A branch that parted the threads, in block `splitBlock`.
  uint32_t splitBlock = kNone;
};

/// Threads at the same instruction.
struct Group {
  std::vector<ThreadId> threads; ///< Ascending.
  uint32_t block = 0;
  uint32_t position = 0; ///< In the block's part of the slice.
  Control control;
};

/// Knows where each thread is, and which run next.
class Scheduler {
public:
  struct ThreadState {
    bool exited = false;
    bool returned = false; ///< By an explicit `return`.
    bool blocked = false;
    uint32_t waitsAt = kNone; ///< The instruction, now or when it last waited.
  };

  /// `warpOrder` is as in RunSetup.
  Scheduler(const Geometry &geometry, size_t blocks, size_t loopCount,
            std::span<const uint32_t> warpOrder);

  Group group;                  ///< The one that runs.
  std::vector<uint32_t> visits; ///< By block.
  std::vector<LoopProgress> loops;

  ThreadState &operator[](ThreadId thread) { return threads_[thread]; }
  [[nodiscard]] uint32_t live() const { return live_; }
  [[nodiscard]] bool everyone() const { return group.threads.size() == live_; }
  [[nodiscard]] size_t readyCount() const { return ready_.size(); }

  /// Makes the next group the one that runs. Returns false if none can.
  bool pick();
  /// Each of these sets the running group aside.
  void requeue() { ready_.push_back(std::move(group)); }
  void yield() { yielded_.push_back(std::move(group)); }
  void setAsideBlocked();
  void exit();

  void block(ThreadId thread, uint32_t instruction);
  void unblock(ThreadId thread);
  /// Returns whether any group had yielded.
  bool resumeYielded();

  [[nodiscard]] std::span<const Group> stuckGroups() const { return blocked_; }
  /// A hash of where the groups that do not run are.
  [[nodiscard]] uint64_t fingerprint() const;

private:
  void wake();
  [[nodiscard]] std::tuple<uint32_t, uint32_t, uint32_t> turnOf(const Group &other) const;

  std::vector<ThreadState> threads_;
  std::vector<uint32_t> priorities_; ///< By warp; empty if they run together.
  std::vector<Group> ready_;
  std::vector<Group> blocked_;
  std::vector<Group> yielded_;
  uint32_t live_;
  bool someoneWoke_ = false;
};

} // namespace smemlint::execute
