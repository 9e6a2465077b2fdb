#pragma once

#include "execute/detect/proxy_fences.h"
#include "execute/detect/storage.h"
#include "execute/detect/warp_waits.h"
#include "execute/part.h"

namespace smemlint::execute {

/// Sees every access to shared memory, and reports those that nothing orders or nothing wrote.
class Detector : Part {
public:
  /// The steps of a thread's last collective, and of its last barriers outside one.
  struct Milestones {
    uint32_t collectiveStep = 0;
    uint32_t barrierStep = 0;
    uint32_t warpSyncStep = 0;
  };
  struct RemoteAccess {
    Record record;
    uint64_t offset = 0;
  };

  explicit Detector(const Part &run);

  Order order;
  std::vector<Milestones> milestones; ///< By thread.
  ProxyFences proxyFences;
  WarpWaits warpWaits;
  Epoch clusterStarted; ///< Whoever knows it knows that all blocks of the cluster run.
  /// By thread and by the rank of the other block: the last access to its memory.
  std::map<std::pair<ThreadId, uint32_t>, RemoteAccess> remoteAccesses;
  /// Threads have met at different barriers, and not at one since.
  bool outOfStep = false;
  bool joinedOnData = false; ///< Threads that their own data sent different ways have met again.
  /// As Roots::shared: the objects with stores that other data, or other inputs, would have run.
  uint64_t storesSkippedByData = 0;
  uint64_t storesSkippedByInputs = 0;

  Storage &storageOf(uint32_t rank, uint32_t object);
  [[nodiscard]] Record recordFor(ThreadId thread, const Place &place, unsigned flags,
                                 uint32_t operation = 0) const;
  [[nodiscard]] Access describe(const Record &record, int64_t offset, uint64_t bytes) const;

  /// Returns the read's number if no store can have written the bytes, else 0.
  uint16_t readShared(const Record &record, const Place &place, uint64_t bytes);
  /// The whole group's read, where the values are not wanted.
  void readAll(const Places &places, unsigned flags, uint64_t bytes);
  void writeShared(const Record &record, const Place &place, uint64_t bytes,
                   const std::function<void(Contents &)> &change);
  /// As readShared, for bytes that are known to be unwritten.
  uint16_t noteUnwritten(const Record &record, const Place &place, uint64_t bytes);
  /// A value reaches a branch, an address or global memory.
  void use(const Value &value, uint32_t site);
  /// Any cell of the arrays that were written since then may have been.
  void forgetWritesSince(uint32_t step);
  void reportAbsentBlock(const Record &record, uint64_t offset, uint32_t rank, bool notStarted);
  [[nodiscard]] uint32_t circumstancesOf(const Record &earlier, const Record &later) const;

private:
  [[nodiscard]] bool keepsValues(const Place &place) const;
  void inspectCells(const Record &record, const Place &place, uint64_t bytes);
  /// Returns whether the two accesses are made by one call.
  bool checkReuse(const Record &earlier, const Record &later, uint64_t offset);
  /// Whether something that concerns this cell alone puts `earlier` first.
  [[nodiscard]] bool isOrderedAtCell(const Record &earlier, const Record &later,
                                     const Place &place) const;
  void reportConflict(const Shadow::Conflict &conflict, const Record &later, const Place &place,
                      uint32_t values = 0);
  void reportRace(const Record &earlier, const Record &later, uint64_t offset,
                  uint32_t circumstances, bool proxy);
  [[nodiscard]] uint32_t loopBetween(const Record &earlier, const Record &later) const;

  std::vector<Storage> storages_;
  uint32_t dynamicObject_ = kNone;
  unsigned dynamicObjects_ = 0;
  /// As Roots::shared: the objects indexed by a counter that lost an update.
  uint64_t indexedByLostUpdates_ = 0;
  std::vector<Shadow::Conflict> conflicts_;
  std::vector<Sighting> unwrittenReads_;
};

} // namespace smemlint::execute
