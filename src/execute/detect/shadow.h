#pragma once

#include "execute/detect/clocks.h"
#include "execute/memory/granular.h"
#include "smemlint/execute/sighting.h"

namespace smemlint::execute {

/// One access, as the shadow memory remembers it.
struct Record {
  using enum Trait::Flag;
  uint32_t instruction = program::kNone;
  uint32_t clock = 0;
  uint32_t step = 0;
  uint32_t tag =
      0; ///< The asynchronous operation, the signature of a data index, or a new mbarrier's agent.
  ThreadId thread = 0;
  uint16_t object = 0;
  uint16_t flags = 0;

  [[nodiscard]] bool empty() const { return instruction == program::kNone; }
  [[nodiscard]] bool has(unsigned any) const { return (flags & any) != 0; }
};

inline bool sameWarp(const Record &a, const Record &b) {
  return a.thread / kWarpSize == b.thread / kWarpSize;
}

/// Says which accesses come before a thread's next one.
class Order {
public:
  /// An asynchronous operation is an agent of its own. It is over for whoever knows of a wait for
  /// it, or of the mbarrier phase that it signalled.
  struct AsyncOperation {
    Epoch waited;
    Epoch signalled;
    uint32_t beyondBytes = 0; ///< As in Race.
  };

  explicit Order(uint32_t threads) : clocks(threads) {}

  uint32_t add(const AsyncOperation &operation) {
    operations.push_back(operation);
    return static_cast<uint32_t>(operations.size() - 1);
  }

  [[nodiscard, gnu::always_inline]] bool precedes(const Record &earlier,
                                                  const Record &later) const {
    if (earlier.step <= settledStep && !earlier.has(Record::kAsync)) {
      return true;
    }
    if (earlier.has(Record::kAsync)) {
      const auto &[waited, signalled, beyondBytes] = operations[earlier.tag];
      return (waited.clock != 0 && clocks.knows(later.thread, waited)) ||
             (signalled.clock != 0 && clocks.knows(later.thread, signalled));
    }
    return clocks.knows(later.thread, {earlier.thread, earlier.clock}) ||
           (((earlier.flags | later.flags) & Record::kWarpWide) != 0 && sameWarp(earlier, later));
  }

  Clocks clocks;
  std::vector<AsyncOperation> operations;
  /// Every thread has since passed a barrier, so the clocks need not be asked about earlier steps.
  uint32_t settledStep = 0;
  /// Some threads can meet without the rest of their warp or block, so that a few accesses cannot
  /// stand for all.
  bool partial = false;
};

/// The recent accesses to each byte of one shared allocation.
class Shadow {
public:
  /// A few accesses of each kind stand for all: those from different warps are kept first.
  struct Cell {
    uint16_t clobbered = kNoObject; ///< The extern array whose unread value another overwrote.
    bool written = false;
    std::array<Record, 2> writes; ///< The latest is first.
    std::array<Record, 3> reads;

    [[nodiscard]] Cell at(unsigned /*byte*/) const { return *this; }
  };
  struct Conflict {
    Record earlier;
    uint64_t offset = 0;
  };
  static constexpr uint16_t kNoObject = UINT16_MAX;

  bool mayAlias = false; ///< Several extern arrays lie here.

  template <typename Visit> void forEachCell(uint64_t offset, uint64_t bytes, const Visit &visit) {
    forEachPage(offset, bytes, [&](Page &page, uint64_t start, uint64_t length) {
      for (const Cell &cell : page.cells.cover(start % kPageBytes, length)) {
        visit(cell);
      }
    });
  }
  /// Records an access, and adds the earlier ones that it is not ordered with to `conflicts`.
  /// Returns whether any of the bytes has been written.
  bool access(const Order &order, const Record &record, uint64_t offset, uint64_t bytes,
              std::vector<Conflict> &conflicts);

  /// Whether the last store replaced one of its own thread, which others may still race with.
  [[nodiscard]] bool keptReplacedWrite() const { return keptReplacedWrite_; }

  [[nodiscard]] uint32_t lastWriteStep() const { return lastWriteStep_; }
  /// Whether a plain read can conflict with nothing so far.
  [[nodiscard]] bool isSettled(const Order &order) const {
    return !order.partial && !sawAsyncWrite_ && !sawClobbering_ &&
           lastWriteStep_ <= order.settledStep;
  }
  [[nodiscard]] bool isWritten(uint64_t offset) const {
    return offset < uses_.size() && uses_[offset] != Use::None;
  }
  /// Records such a read, but in the cells only if another access comes before the next barrier.
  /// Most reads of a tile never get there.
  void deferRead(const Order &order, const Record &record, uint64_t offset, uint64_t bytes) {
    if (!deferred_.empty() &&
        (deferred_.front().record.step <= order.settledStep || deferred_.size() == kMostDeferred)) {
      catchUp(order);
    }
    noteRead(offset, bytes);
    deferred_.push_back({record, static_cast<uint32_t>(offset), static_cast<uint32_t>(bytes)});
  }

private:
  enum class Use : uint8_t { None, Written, WrittenAndRead };

  struct Atomics {
    std::array<Record, 2> records;

    [[nodiscard]] Atomics at(unsigned /*byte*/) const { return *this; }
  };

  /// Each has cells of its own size, so that a few small accesses do not slow down a large tile.
  struct Page {
    Granular<Cell> cells;
    Granular<Atomics> atomics; ///< Apart, since most arrays see none.
    bool sawAtomics = false;
  };
  static constexpr uint64_t kPageBytes = 2048;

  /// An access that no cell holds.
  struct Surplus {
    Record record;
    uint32_t offset = 0;
    uint32_t bytes = 0;
  };
  static constexpr unsigned kBucketShift = 4;
  static constexpr size_t kMostDeferred = 1U << 18U;

  template <typename Visit> void forEachPage(uint64_t offset, uint64_t bytes, const Visit &visit) {
    for (const uint64_t end = offset + bytes; offset < end;) {
      const uint64_t index = offset / kPageBytes;
      const uint64_t length = std::min(end, (index + 1) * kPageBytes) - offset;
      if (index >= pages_.size()) {
        pages_.resize(index + 1);
      }
      visit(pages_[index], offset, length);
      offset += length;
    }
  }
  void noteRead(uint64_t offset, uint64_t bytes) {
    for (const uint64_t end = std::min<uint64_t>(offset + bytes, mayAlias ? uses_.size() : 0);
         offset < end; ++offset) {
      uses_[offset] = uses_[offset] == Use::None ? Use::None : Use::WrittenAndRead;
    }
  }
  void catchUp(const Order &order);
  bool accessPage(Page &page, const Order &order, const Record &record, uint64_t offset,
                  uint64_t bytes, std::vector<Conflict> &conflicts);
  void keepSurplus(const Order &order, const Record &record, uint64_t offset, unsigned bytes);
  void checkSurplus(const Order &order, const Record &record, uint64_t offset, unsigned bytes,
                    std::vector<Conflict> &conflicts);

  std::vector<std::vector<Surplus>> surplus_; ///< By bucket of bytes. Only if order is partial.
  std::vector<Page> pages_;
  std::vector<Surplus> deferred_;
  std::vector<Use> uses_; ///< By byte.
  uint32_t lastWriteStep_ = 0;
  bool sawAsyncWrite_ = false;
  bool sawClobbering_ = false;
  bool keptReplacedWrite_ = false;
};

} // namespace smemlint::execute
