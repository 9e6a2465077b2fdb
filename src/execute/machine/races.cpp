#include "execute/machine/machine.h"

#include <algorithm>

namespace smemlint::execute {

namespace {

constexpr unsigned kAssumedAnything =
    Record::kAssumedAddress | Record::kAssumedControl | Record::kDataIndexed;

bool both(const Record &a, const Record &b, unsigned flag) { return a.has(flag) && b.has(flag); }

bool isPlainWrite(const Record &record) {
  return record.has(Record::kWrite) && !record.has(Record::kAtomic | Record::kUpdate);
}

} // namespace

Thread Machine::describe(ThreadId thread) const {
  const uint32_t flat = thread % rankStride_;
  const Dim3 &shape = scenario_.block;
  return {{flat % shape.x, flat / shape.x % shape.y, flat / shape.x / shape.y}, rankOf(thread)};
}

Access Machine::describe(const Record &record, int64_t offset, uint64_t bytes) const {
  const Access::Kind kind = record.has(Record::kAtomic)   ? Access::Kind::Atomic
                            : record.has(Record::kUpdate) ? Access::Kind::Update
                            : record.has(Record::kWrite)  ? Access::Kind::Write
                                                          : Access::Kind::Read;
  if (bytes == 0) {
    bytes = std::max(program_.instructions[record.instruction].width / 8, 1);
  }
  return {kind,
          record.instruction,
          describe(record.thread),
          record.object,
          offset,
          static_cast<uint32_t>(bytes),
          record.has(Record::kAsync),
          record.has(Record::kDataIndexed)};
}

void Machine::report(Sighting sighting) {
  sighting.key = mix(sighting.key, sighting.event.index());
  if (reported_.insert(sighting.key).second) {
    result_.sightings.push_back(std::move(sighting));
  }
}

Record Machine::recordFor(ThreadId thread, const Place &place, unsigned flags,
                          uint32_t operation) const {
  const Control &control = group_.control;
  flags |= ((place.taint & kData) != 0 ? Record::kDataIndexed : 0) |
           ((place.taint & (kAssumed | kData)) == kAssumed || place.guessedStride
                ? Record::kAssumedAddress
                : 0) |
           (control.assumed != 0 ? Record::kAssumedControl : 0) |
           (control.data != 0 ? Record::kDataControl : 0) |
           (control.elected != 0 ? Record::kElected : 0) |
           (threads_[thread].collectiveStep != 0 && inCollective() ? Record::kCollective : 0);
  // An index that branches on data have shaped is the thread's own, whatever else is in it.
  const uint32_t signature = (place.taint & kAssumed) != 0 && joinedOnData_ ? 0 : place.signature;
  return {current_,
          order_.clocks.now(thread).clock,
          step_,
          (flags & Record::kAsync) != 0 ? operation : signature,
          thread,
          place.object,
          static_cast<uint16_t>(flags)};
}

uint16_t Machine::readShared(const Record &record, const Place &place, uint64_t bytes) {
  inspectCells(record, place, bytes);
  conflicts_.clear();
  const bool written =
      place.storage->shadow.access(order_, record, place.offset, bytes, conflicts_);
  const uint16_t unwritten = written ? 0 : noteUnwritten(record, place, bytes);
  for (const Shadow::Conflict &conflict : conflicts_) {
    judge(conflict, record, place);
  }
  return unwritten;
}

void Machine::readAll(const Places &places, unsigned flags, uint64_t bytes) {
  Record record = recordFor(group_.threads.front(), places.common, flags);
  const bool collective = inCollective();
  for (const ThreadId thread : group_.threads) {
    record.thread = thread;
    record.clock = order_.clocks.now(thread).clock;
    readShared(collective ? recordFor(thread, places.common, flags) : record, places[thread],
               bytes);
  }
}

void Machine::writeShared(const Record &record, const Place &place, uint64_t bytes,
                          const std::function<void(Contents &)> &change) {
  Storage &storage = *place.storage;
  storage.lastWriteStep = step_;
  if (record.has(Record::kAssumedAddress)) {
    storesSkippedByInputs_ |= graph_.rootsOfObject(place.object).shared;
  }
  storage.mayBeWritten |= isPlainWrite(record) && record.has(Record::kDataIndexed);
  inspectCells(record, place, bytes);
  conflicts_.clear();
  storage.shadow.access(order_, record, place.offset, bytes, conflicts_);

  const auto replaces = [&](const Record &write) {
    const Instruction &instruction = program_.instructions[write.instruction];
    return isPlainWrite(write) ||
           (instruction.op == program::Op::Atomic &&
            instruction.detail == static_cast<uint64_t>(program::AtomicKind::Exchange));
  };
  const auto mayAgree = [&](const Shadow::Conflict &conflict) {
    return replaces(record) && replaces(conflict.earlier);
  };
  const bool compares =
      slice_.detail != Detail::Addresses && std::ranges::any_of(conflicts_, mayAgree);
  const auto before =
      compares ? storage.contents.snapshot(place.offset, bytes) : std::vector<Contents::Cell>{};
  if (movesValues()) {
    change(storage.contents);
  } else if (keepsValues(place)) {
    storage.contents.forget(place.offset, bytes);
  }
  const bool agrees =
      compares && std::ranges::equal(before, storage.contents.snapshot(place.offset, bytes),
                                     [&](const Contents::Cell &a, const Contents::Cell &b) {
                                       return a.kind == Contents::Cell::Kind::Unknown ||
                                              Contents::provablyEqual(terms_, a, b);
                                     });
  for (uint64_t byte = 0; !agrees && !storage.agreeingWriters.empty() && byte < bytes; ++byte) {
    storage.agreeingWriters.erase(place.offset + byte);
  }
  for (const Shadow::Conflict &conflict : conflicts_) {
    if (agrees && mayAgree(conflict)) {
      std::vector<bool> &writers = storage.agreeingWriters[conflict.offset];
      writers.resize(threads_.size());
      writers[record.thread] = true;
      writers[conflict.earlier.thread] = true;
    } else if (slice_.detail == Detail::Addresses && mayAgree(conflict)) {
      if (!isExcused(conflict, record, place)) {
        result_.doubts[mix(conflict.earlier.instruction, current_)] = Detail::StoredValues;
      }
    } else {
      judge(conflict, record, place);
    }
  }
}

/// The checks that concern accesses which are ordered with this one.
void Machine::inspectCells(const Record &record, const Place &place, uint64_t bytes) {
  if (ranks_ > 1 && place.rank != rankOf(record.thread) && !record.has(Record::kAsync)) {
    remoteAccesses_[{record.thread, place.rank}] = {record, place.offset};
  }
  const bool reads = !record.has(Record::kWrite);
  const bool mayAlias = reads && dynamicObjects_ > 1;
  const bool needsProxyFence = reads && record.has(Record::kAsync);
  if (!mayAlias && !needsProxyFence && !record.has(Record::kCollective)) {
    return;
  }
  for (const Shadow::Cell &cell : place.storage->shadow.cover(place.offset, bytes)) {
    const Record &written = cell.writes[0];
    if (written.empty()) {
      continue;
    }
    const auto offset = static_cast<int64_t>(place.offset);
    if (mayAlias && cell.clobbered == record.object && written.object != record.object) {
      report({.event = ExternAlias{describe(written, offset, 0), describe(record, offset, bytes)},
              .key = mix(written.object, record.object),
              .instruction = current_,
              .assumedControl = record.has(Record::kAssumedControl),
              .assumedAddress = ((written.flags | record.flags) &
                                 (Record::kAssumedAddress | Record::kDataIndexed)) != 0});
    }
    if (needsProxyFence && !written.has(Record::kAsync) && order_.precedes(written, record) &&
        !proxyFenced_.knows({written.thread, written.clock}) && written.step > unorderedUntil_) {
      reportRace(written, record, place.offset, true);
    }
    if (record.has(Record::kCollective) && !reads) {
      checkReuse(written, record, place.offset);
    }
  }
}

void Machine::checkReuse(const Record &earlier, const Record &later, uint64_t offset) {
  const ThreadState &thread = threads_[later.thread];
  const bool separated = earlier.step < thread.barrierStep ||
                         (sameWarp(earlier, later) && earlier.step < thread.warpSyncStep);
  const bool sameCall =
      program_.siteOf(earlier.instruction).collective == program_.siteOf(current_).collective &&
      (earlier.step >= thread.collectiveStep || loopBetween(earlier, later) == kNone);
  if (!earlier.has(Record::kCollective) || separated || sameCall || approximate_) {
    return;
  }
  const auto at = static_cast<int64_t>(offset);
  report({.event = CollectiveReuse{describe(earlier, at, 0), describe(later, at, 0)},
          .key = mix(program_.siteOf(earlier.instruction).collective,
                     program_.siteOf(current_).collective),
          .instruction = current_,
          .assumedControl = later.has(Record::kAssumedControl)});
}

bool Machine::isExcused(const Shadow::Conflict &conflict, const Record &later,
                        const Place &place) const {
  const Record &earlier = conflict.earlier;
  const bool updates = both(earlier, later, Record::kUpdate);
  const auto isFlagWrite = [](const Record &record) {
    return record.has(Record::kWrite) && record.has(Record::kVolatile | Record::kAtomic);
  };
  const bool handsOverFlag = (earlier.has(Record::kPoll) && isFlagWrite(later)) ||
                             (later.has(Record::kPoll) && isFlagWrite(earlier));
  if (earlier.step <= unorderedUntil_ || handsOverFlag ||
      (both(earlier, later, Record::kElected) && (!updates || later.has(Record::kDataIndexed))) ||
      both(earlier, later, Record::kCollective) || isLibraryScratch(place.object)) {
    return true;
  }
  // Which copies a wait covers rests on counters that are only right on the program's own paths.
  if (approximate_ && earlier.has(Record::kAsync)) {
    return true;
  }
  if (!updates && (indexedByLostUpdates_ & graph_.rootsOfObject(place.object).shared) != 0) {
    return true;
  }
  // Indexes from different data may be a permutation, and data may let one thread through.
  const bool ownIndexes =
      both(earlier, later, Record::kDataIndexed) && (earlier.tag != later.tag || earlier.tag == 0);
  const bool plainWrites = isPlainWrite(earlier) && isPlainWrite(later);
  // Where one thread ends each run of equal keys, another ends the last run.
  const bool oneIsElected = ((earlier.flags | later.flags) & Record::kElected) != 0;
  if ((ownIndexes && (!updates || later.tag == 0 || oneIsElected)) ||
      (plainWrites && both(earlier, later, Record::kDataControl))) {
    return true;
  }
  const auto writers = place.storage->agreeingWriters.find(conflict.offset);
  return writers != place.storage->agreeingWriters.end() && writers->second[earlier.thread] &&
         writers->second[later.thread];
}

void Machine::judge(const Shadow::Conflict &conflict, const Record &later, const Place &place) {
  if (both(conflict.earlier, later, Record::kCollective)) {
    checkReuse(conflict.earlier, later, conflict.offset);
  } else if (!isExcused(conflict, later, place)) {
    reportRace(conflict.earlier, later, conflict.offset, false);
  }
}

void Machine::reportRace(const Record &earlier, const Record &later, uint64_t offset, bool proxy) {
  const bool withinWarp = sameWarp(earlier, later);
  const auto [low, high] = std::minmax(earlier.instruction, later.instruction);
  const uint64_t key = mix(mix(low, high), withinWarp);
  if (reported_.contains(mix(key, Event(Race{}).index()))) {
    return;
  }
  if (both(earlier, later, Record::kUpdate)) {
    indexedByLostUpdates_ |= graph_.indexedByLoadsBehind(later.instruction);
    storesSkippedByData_ |= indexedByLostUpdates_;
  }
  const auto at = static_cast<int64_t>(offset);
  const unsigned flags = earlier.flags | later.flags;
  report({.event = Race{describe(earlier, at, 0), describe(later, at, 0), withinWarp,
                        rankOf(earlier.thread) != rankOf(later.thread), loopBetween(earlier, later),
                        proxy},
          .key = key,
          .instruction = later.instruction,
          .otherInstruction = earlier.instruction,
          .assumedControl = (flags & kAssumedAnything) != 0,
          .assumedAddress = (flags & Record::kAssumedAddress) != 0});
}

uint32_t Machine::loopBetween(const Record &earlier, const Record &later) const {
  for (uint32_t loop = program_.blocks[graph_.blockOf(later.instruction)].loop; loop != kNone;
       loop = program_.loops[loop].parent) {
    if (loops_[loop].entryStep <= earlier.step && earlier.step < loops_[loop].tripStep &&
        graph_.inLoop(graph_.blockOf(earlier.instruction), loop)) {
      return loop;
    }
  }
  return kNone;
}

uint16_t Machine::noteUnwritten(const Record &record, const Place &place, uint64_t bytes) {
  if (std::ranges::any_of(place.storage->shadow.cover(place.offset, bytes),
                          &Shadow::Cell::written)) {
    return 0;
  }
  const uint64_t root = graph_.rootsOfObject(place.object).shared;
  result_.readUnwritten |=
      !place.storage->mayBeWritten &&
      !record.has(Record::kAssumedAddress | Record::kDataIndexed | Record::kCollective);
  if (place.storage->mayBeWritten || approximate_ || isLibraryScratch(place.object) ||
      (storesSkippedByData_ & root) != 0 ||
      record.has(Record::kDataIndexed | Record::kCollective | Record::kPoll)) {
    return 0;
  }
  if (!slice_.followsUnwritten[current_]) {
    result_.doubts[current_] = Detail::Everything;
    return 0;
  }
  if (unwrittenReads_.size() == UINT16_MAX) {
    return 0;
  }
  unwrittenReads_.push_back(
      {.event = UninitializedRead{describe(record, static_cast<int64_t>(place.offset), bytes)},
       .key = current_,
       .instruction = current_,
       .assumedControl = underAssumption() || (storesSkippedByInputs_ & root) != 0,
       .assumedAddress = record.has(Record::kAssumedAddress)});
  return static_cast<uint16_t>(unwrittenReads_.size());
}

/// A value reaches a branch, an address or global memory.
void Machine::use(const Value &value, uint32_t site) {
  const uint16_t read = terms_[value.term].unwritten;
  if (read == 0 || approximate_) {
    return;
  }
  Sighting sighting = unwrittenReads_[read - 1];
  std::get<UninitializedRead>(sighting.event).useSite = site;
  sighting.assumedControl |= underAssumption();
  report(std::move(sighting));
}

} // namespace smemlint::execute
