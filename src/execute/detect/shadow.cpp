#include "execute/detect/shadow.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace smemlint::execute {

namespace {

/// Returns the access that there is no room for, if any.
template <size_t Count>
Record remember(std::array<Record, Count> &slots, const Order &order, const Record &record) {
  bool warpIsThere = false;
  for (Record &slot : slots) {
    if (slot.empty() || order.precedes(slot, record)) {
      slot = record;
      return {};
    }
    // Whatever follows one access of an asynchronous operation follows the others too.
    if (record.has(Record::kAsync) && slot.has(Record::kAsync) && slot.tag == record.tag &&
        slot.flags == record.flags) {
      return {};
    }
    warpIsThere |= sameWarp(slot, record);
  }
  if (!warpIsThere || record.has(Record::kAsync)) {
    return std::exchange(slots[sameWarp(slots[0], slots[1]) ? 1 : Count - 1], record);
  }
  return record;
}

/// Returns whether it keeps a store that this one comes after.
bool rememberWrite(Shadow::Cell &cell, const Order &order, const Record &record, bool wasRead) {
  auto &[latest, older] = cell.writes;
  const bool replacesUnread = !latest.empty() && latest.object != record.object && !wasRead;
  if (replacesUnread || cell.clobbered == record.object) {
    cell.clobbered = replacesUnread ? latest.object : Shadow::kNoObject;
  }
  // Stores at indexes from data are excused against each other, so one cannot stand for others.
  const auto outlasts = [&](const Record &write) {
    return record.has(Record::kDataIndexed) && !write.empty() && !write.has(Record::kDataIndexed) &&
           !write.has(Record::kAsync) && write.step > order.settledStep;
  };
  if (outlasts(latest) || outlasts(older)) {
    older = outlasts(latest) ? latest : older;
    latest = record;
    return false;
  }
  if (!older.empty() && order.precedes(older, record)) {
    older = {};
  }
  if (!latest.empty() && !order.precedes(latest, record) &&
      (older.empty() || !sameWarp(latest, record))) {
    older = latest;
  }
  // A thread clears a flag and sets it. Others that set it agree with the second store alone.
  const auto replaces = [](const Record &write) {
    return !write.has(Record::kUpdate | Record::kAtomic | Record::kAsync | Record::kDataIndexed);
  };
  const bool keepsOwn = older.empty() && !latest.empty() && latest.thread == record.thread &&
                        latest.instruction != record.instruction &&
                        latest.step > order.settledStep && replaces(latest) && replaces(record);
  older = keepsOwn ? latest : older;
  latest = record;
  return keepsOwn;
}

} // namespace

void Shadow::keepSurplus(const Order &order, const Record &record, uint64_t offset,
                         unsigned bytes) {
  surplus_.resize(std::max<size_t>(surplus_.size(), (offset >> kBucketShift) + 1));
  std::vector<Surplus> &bucket = surplus_[offset >> kBucketShift];
  constexpr size_t kWorthPruning = 64;
  if (bucket.size() >= kWorthPruning && bucket.size() == bucket.capacity()) {
    // A thread's last access stands for its earlier ones.
    std::unordered_set<uint64_t> seen;
    std::ranges::reverse(bucket);
    std::erase_if(bucket, [&](const Surplus &old) {
      const Record &made = old.record;
      const uint64_t who = mix(mix(made.thread, made.flags), old.offset * 32U + old.bytes);
      return !made.has(Record::kAsync) &&
             (made.step <= order.settledStep || !seen.insert(who).second);
    });
    std::ranges::reverse(bucket);
    bucket.reserve(2 * bucket.size());
  }
  bucket.push_back({record, static_cast<uint32_t>(offset), bytes});
}

void Shadow::checkSurplus(const Order &order, const Record &record, uint64_t offset, unsigned bytes,
                          std::vector<Conflict> &conflicts) {
  const bool write = record.has(Record::kWrite);
  if ((offset >> kBucketShift) >= surplus_.size()) {
    return;
  }
  std::erase_if(surplus_[offset >> kBucketShift], [&](const Surplus &old) {
    const Record &earlier = old.record;
    if (old.offset >= offset + bytes || offset >= old.offset + old.bytes ||
        (!write && !earlier.has(Record::kWrite)) ||
        (record.has(Record::kAtomic) && earlier.has(Record::kAtomic))) {
      return false;
    }
    if (!order.precedes(earlier, record)) {
      conflicts.push_back({earlier, offset});
    }
    // Whatever would race with it from now on races with this store, or follows it.
    return write && !record.has(Record::kAtomic) && old.bytes <= bytes;
  });
}

void Shadow::catchUp(const Order &order) {
  if (deferred_.back().record.step > order.settledStep) {
    std::vector<Conflict> none;
    for (const Surplus &read : deferred_) {
      forEachPage(read.offset, read.bytes, [&](Page &page, uint64_t start, uint64_t length) {
        accessPage(page, order, read.record, start, length, none);
      });
    }
  }
  deferred_.clear();
}

bool Shadow::access(const Order &order, const Record &record, uint64_t offset, uint64_t bytes,
                    std::vector<Conflict> &conflicts) {
  if (!deferred_.empty()) {
    catchUp(order);
  }
  if (record.has(Record::kWrite)) {
    lastWriteStep_ = record.step;
    keptReplacedWrite_ = false;
    sawAsyncWrite_ |= record.has(Record::kAsync);
    uses_.resize(std::max<size_t>(uses_.size(), offset + bytes));
  }
  bool written = false;
  forEachPage(offset, bytes, [&](Page &page, uint64_t start, uint64_t length) {
    written |= accessPage(page, order, record, start, length, conflicts);
  });
  if (record.has(Record::kWrite)) {
    std::ranges::fill(std::span(uses_).subspan(offset, bytes), Use::Written);
  } else {
    noteRead(offset, bytes);
  }
  return written;
}

inline bool Shadow::accessPage(Page &page, const Order &order, const Record &record,
                               uint64_t offset, uint64_t bytes, std::vector<Conflict> &conflicts) {
  const bool atomic = record.has(Record::kAtomic);
  const bool write = record.has(Record::kWrite);
  const std::span<Cell> cells = page.cells.cover(offset % kPageBytes, bytes);
  const unsigned granule = page.cells.granule();
  page.sawAtomics |= atomic && write;
  Atomics *atomics = nullptr;
  if (page.sawAtomics) {
    page.atomics.refine(std::countr_zero(granule));
    atomics = page.atomics.cover(offset % kPageBytes, bytes).data();
  }
  bool written = false;
  for (Cell &cell : cells) {
    const auto check = [&](const auto &slots) __attribute__((always_inline)) {
      for (const Record &earlier : slots) {
        if (earlier.empty()) {
          break;
        }
        if (!order.precedes(earlier, record) && !(atomic && earlier.has(Record::kAtomic))) {
          conflicts.push_back({earlier, offset});
        }
      }
    };
    check(cell.writes);
    if (atomics != nullptr && !atomic) {
      check(atomics->records);
    }
    if (!surplus_.empty() && (write || page.sawAtomics)) {
      checkSurplus(order, record, offset, granule, conflicts);
    }
    Record left;
    if (!write) {
      left = remember(cell.reads, order, record);
    } else {
      check(cell.reads);
      cell.written = true;
      if (atomic) {
        left = remember(atomics->records, order, record);
      } else {
        keptReplacedWrite_ |=
            rememberWrite(cell, order, record, uses_[offset] == Use::WrittenAndRead);
        sawClobbering_ |= cell.clobbered != kNoObject;
      }
    }
    if (order.partial && !left.empty()) {
      keepSurplus(order, left, offset, granule);
    }
    written |= cell.written;
    offset += granule;
    atomics += atomics != nullptr ? 1 : 0;
  }
  return written;
}

} // namespace smemlint::execute
