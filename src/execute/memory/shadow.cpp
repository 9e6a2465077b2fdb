#include "execute/memory/shadow.h"

namespace smemlint::execute {

namespace {

template <size_t Count>
void remember(std::array<Record, Count> &slots, const Order &order, const Record &record) {
  bool warpIsThere = false;
  for (Record &slot : slots) {
    if (slot.empty() || order.precedes(slot, record)) {
      slot = record;
      return;
    }
    warpIsThere |= sameWarp(slot, record);
  }
  if (!warpIsThere || record.has(Record::kAsync)) {
    slots[sameWarp(slots[0], slots[1]) ? 1 : Count - 1] = record;
  }
}

void rememberWrite(Shadow::Cell &cell, const Order &order, const Record &record) {
  auto &[latest, older] = cell.writes;
  const bool replacesUnread = !latest.empty() && latest.object != record.object && !cell.read;
  if (replacesUnread || cell.clobbered == record.object) {
    cell.clobbered = replacesUnread ? latest.object : Shadow::kNoObject;
  }
  cell.read = false;
  if (!older.empty() && order.precedes(older, record)) {
    older = {};
  }
  if (!latest.empty() && !order.precedes(latest, record) &&
      (older.empty() || !sameWarp(latest, record))) {
    older = latest;
  }
  latest = record;
}

} // namespace

bool Shadow::access(const Order &order, const Record &record, uint64_t offset, uint64_t bytes,
                    std::vector<Conflict> &conflicts) {
  const bool atomic = record.has(Record::kAtomic);
  const bool write = record.has(Record::kWrite);
  const std::span<Cell> cells = cells_.cover(offset, bytes);
  const unsigned granule = cells_.granule();
  sawAtomics_ |= atomic && write;
  Atomics *atomics = nullptr;
  if (sawAtomics_) {
    atomics_.refine(std::countr_zero(granule));
    atomics = atomics_.cover(offset, bytes).data();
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
    if (!write) {
      cell.read = true;
      remember(cell.reads, order, record);
    } else {
      check(cell.reads);
      cell.written = true;
      atomic ? remember(atomics->records, order, record) : rememberWrite(cell, order, record);
    }
    written |= cell.written;
    offset += granule;
    atomics += atomics != nullptr ? 1 : 0;
  }
  return written;
}

} // namespace smemlint::execute
