#pragma once

#include "execute/memory/contents.h"
#include "execute/memory/shadow.h"
#include "execute/values/numbers.h"
#include "smemlint/execute/run.h"

#include <unordered_map>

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

struct ThreadState {
  bool exited = false;
  bool returned = false; ///< By an explicit `return`.
  bool blocked = false;
  uint32_t waitsAt = kNone;
  uint32_t warpMask = 0; ///< Of the `__syncwarp` that it waits at.
  uint32_t clusterArrivals = 0;
  /// The steps of its last collective, and of its last barriers outside one.
  uint32_t collectiveStep = 0;
  uint32_t barrierStep = 0;
  uint32_t warpSyncStep = 0;
  std::optional<Clocks::View> fenced; ///< What a strong write would now publish.
  Clocks::Snapshot seen;              ///< What a fence would now acquire.
};

struct LoopState {
  uint32_t trips = 0;
  uint32_t entryStep = 0;
  uint32_t tripStep = 0;
  uint64_t entryCost = 0;
  uint64_t tripCost = 0;             ///< The run's cost when this trip began.
  std::optional<uint64_t> remaining; ///< Trips until a bound is met, as this trip shows.
  bool bounded = false;
  bool boundAssumed = false;
  bool choseData = false;
  std::vector<uint64_t> history; ///< By trip: a hash of the phis that do not just add up.
};

/// One shared allocation of one block.
struct Storage {
  Shadow shadow;
  Contents contents;
  uint64_t reach = 0;
  uint32_t lastWriteStep = 0;
  bool mayBeWritten = false; ///< Something that was not followed may have written any cell.
  /// By byte: the threads that all stored the value that it holds.
  std::unordered_map<uint64_t, std::vector<bool>> agreeingWriters;
  /// By byte: what the strong writes to it have published.
  std::unordered_map<uint64_t, Clocks::Meeting> published;
};

/// A resolved shared address.
struct Place {
  Storage *storage = nullptr;
  uint64_t offset = 0;
  uint32_t rank = 0;
  uint32_t signature = 0;
  uint16_t object = 0;
  uint16_t taint = 0;
  bool guessedStride = false; ///< A loaded size sets the threads apart, as an argument might.
};

/// Where the threads of a group access one shared object.
struct Places {
  Place common;
  Column addresses;
  uint64_t base = 0;

  Place operator[](ThreadId thread) const {
    Place place = common;
    place.offset = static_cast<uint32_t>(addresses[thread] - base);
    return place;
  }
};

struct Barrier {
  Clocks::Meeting meeting;
  std::vector<ThreadId> waiting;
  uint32_t arrived = 0;
  uint32_t votes = 0;
  uint16_t taint = 0;
  Control control;             ///< Of the first to arrive.
  size_t earlierSightings = 0; ///< How many there were when it did.
};

struct BlockState {
  Barrier whole;
  std::map<uint64_t, Barrier> named;
  uint32_t live = 0;
  std::optional<ThreadId> ranToEnd; ///< A thread that exited with no explicit `return`.
  bool exitAssumed = false;
};

struct MBarrier {
  int64_t expected = 0;
  int64_t pending = 0;
  int64_t transactionBytes = 0;
  bool hasTensorCopy = false; ///< Whose size is not known.
  uint32_t phase = 0;
  uint32_t agent = 0;
  Clocks::Meeting meeting;
  Clocks::Snapshot completed;
};

/// One thread's asynchronous operations of one kind.
struct AsyncQueue {
  struct Entry {
    uint32_t group = 0;
    uint32_t operation = 0;
  };
  std::vector<Entry> pending;
  uint32_t committed = 0;
};

} // namespace smemlint::execute
