#include "execute/detect/detector.h"

#include <algorithm>

namespace smemlint::execute {

namespace {

bool both(const Record &a, const Record &b, unsigned flag) { return a.has(flag) && b.has(flag); }

bool isPlainWrite(const Record &record) {
  return record.has(Record::kWrite) && !record.has(Record::kAtomic | Record::kUpdate);
}

/// Whether the cell no longer holds what an earlier store wrote.
bool wasReplaced(const Record &earlier, const Place &place) {
  const auto found = place.storage->exchanged.find(place.offset);
  return earlier.has(Record::kWrite) && found != place.storage->exchanged.end() &&
         found->second > earlier.step;
}

/// Only the shared memory that the driver reserves has contents, which are zeros.
void preset(Storage &storage, const Object &object) {
  if (object.space != Space::Shared || object.contents.empty()) {
    return;
  }
  storage.mayBeWritten = true;
  for (uint64_t offset = 0; offset < object.bytes; offset += 4) {
    storage.contents.store(offset, 4, {});
  }
}

/// Such an array is a collective's input or output, not its temporary storage.
bool holdsNumbers(const Program &program, const Object &object) {
  uint32_t type = object.dynamic ? kNone : object.type;
  while (type != kNone && program.types[type].kind == Type::Kind::Array) {
    type = program.types[type].element;
  }
  return type != kNone && program.types[type].kind != Type::Kind::Record &&
         program.types[type].bytes > 1;
}

/// Whether an instruction can order some threads of a warp or a block without the others.
bool ordersSomeThreads(const Instruction &instruction) {
  switch (instruction.op) {
  case Op::Barrier:
    return instruction.operands[1] != Operand::constant(0);
  case Op::WarpSync:
    return instruction.operands[0] != Operand::constant(UINT32_MAX);
  default:
    return synchronises(instruction) || instruction.has(kAcquire);
  }
}

/// Two stores that each mix several cells of their array, as the row and column passes of a
/// transform do. No atomic could do that: what they lack is a barrier.
bool arePassesInPlace(const Graph &graph, const Record &earlier, const Record &later) {
  const auto mixesCells = [&](const Record &record) {
    return record.has(Record::kUpdate) && !record.has(Record::kDataIndexed) &&
           graph.loadsBehind(record.instruction).size() > 3;
  };
  return earlier.instruction != later.instruction && mixesCells(earlier) && mixesCells(later);
}

} // namespace

Detector::Detector(const Part &run)
    : Part(run), order(geometry_.size()), milestones(geometry_.size()),
      storages_(program_.objects.size() * geometry_.ranks) {
  order.partial = std::ranges::any_of(program_.instructions, ordersSomeThreads);
  for (uint32_t index = 0; index < program_.objects.size(); ++index) {
    if (program_.objects[index].dynamic) {
      dynamicObject_ = std::min(dynamicObject_, index);
      ++dynamicObjects_;
    }
  }
  for (size_t index = 0; index < storages_.size(); ++index) {
    const Object &object = program_.objects[index % program_.objects.size()];
    preset(storages_[index], object);
    storages_[index].shadow.mayAlias = object.dynamic && dynamicObjects_ > 1;
  }
}

Storage &Detector::storageOf(uint32_t rank, uint32_t object) {
  return storages_[rank * program_.objects.size() +
                   (program_.objects[object].dynamic ? dynamicObject_ : object)];
}

Access Detector::describe(const Record &record, int64_t offset, uint64_t bytes) const {
  const Access::Kind kind = record.has(Record::kAtomic)   ? Access::Kind::Atomic
                            : record.has(Record::kUpdate) ? Access::Kind::Update
                            : record.has(Record::kWrite)  ? Access::Kind::Write
                                                          : Access::Kind::Read;
  if (bytes == 0) {
    bytes = std::max(program_.instructions[record.instruction].width / 8, 1);
  }
  return {kind,
          record.instruction,
          geometry_.describe(record.thread),
          record.object,
          offset,
          static_cast<uint32_t>(bytes),
          record.has(Record::kAsync),
          record.has(Record::kDataIndexed)};
}

Record Detector::recordFor(ThreadId thread, const Place &place, unsigned flags,
                           uint32_t operation) const {
  const Control &control = group_.control;
  flags |= ((place.taint & kData) != 0 ? Record::kDataIndexed : 0) |
           ((place.taint & (kAssumed | kData)) == kAssumed || place.guessedStride
                ? Record::kAssumedAddress
                : 0) |
           (control.assumed != 0 ? Record::kAssumedControl : 0) |
           (control.data != 0 ? Record::kDataControl : 0) |
           (control.elected != 0 ? Record::kElected : 0) |
           (milestones[thread].collectiveStep != 0 && inCollective() ? Record::kCollective : 0);
  // An index that branches on data have shaped is the thread's own, whatever else is in it.
  const uint32_t signature = (place.taint & kAssumed) != 0 && joinedOnData ? 0 : place.signature;
  return {current_,
          order.clocks.now(thread).clock,
          step_,
          (flags & Record::kAsync) != 0 ? operation : signature,
          thread,
          place.object,
          static_cast<uint16_t>(flags)};
}

bool Detector::keepsValues(const Place &place) const {
  return slice_.detail != Detail::Addresses ||
         slice_.valuesRead.meets(graph_.rootsOfObject(place.object));
}

void Detector::readAll(const Places &places, unsigned flags, uint64_t bytes) {
  Record record = recordFor(group_.threads.front(), places.common, flags);
  const bool collective = inCollective();
  Shadow &shadow = places.common.storage->shadow;
  const bool mayDefer = !collective && shadow.isSettled(order);
  for (const ThreadId thread : group_.threads) {
    record.thread = thread;
    record.clock = order.clocks.now(thread).clock;
    if (const uint64_t offset = places[thread].offset; mayDefer && shadow.isWritten(offset)) {
      shadow.deferRead(order, record, offset, bytes);
    } else {
      readShared(collective ? recordFor(thread, places.common, flags) : record, places[thread],
                 bytes);
    }
  }
}

void Detector::writeShared(const Record &record, const Place &place, uint64_t bytes,
                           const std::function<void(Contents &)> &change) {
  Storage &storage = *place.storage;
  if (record.has(Record::kAssumedAddress)) {
    storesSkippedByInputs |= graph_.rootsOfObject(place.object).shared;
  }
  storage.mayBeWritten |= isPlainWrite(record) && record.has(Record::kDataIndexed);
  inspectCells(record, place, bytes);
  conflicts_.clear();
  storage.shadow.access(order, record, place.offset, bytes, conflicts_);

  const auto replaces = [&](const Record &write) {
    const Instruction &instruction = program_.instructions[write.instruction];
    return isPlainWrite(write) ||
           (instruction.op == Op::Atomic &&
            instruction.detail == static_cast<uint64_t>(program::AtomicKind::Exchange));
  };
  const auto mayAgree = [&](const Shadow::Conflict &conflict) {
    return replaces(record) && replaces(conflict.earlier);
  };
  const bool exchanges =
      (record.has(Record::kAtomic) && replaces(record)) || storage.shadow.keptReplacedWrite();
  const bool compares = slice_.detail != Detail::Addresses &&
                        (exchanges || std::ranges::any_of(conflicts_, mayAgree));
  const auto before =
      compares ? storage.contents.snapshot(place.offset, bytes) : std::vector<Contents::Cell>{};
  if (movesValues()) {
    change(storage.contents);
  } else if (keepsValues(place)) {
    storage.contents.forget(place.offset, bytes);
  }
  uint16_t valueTaints = 0;
  const bool agrees =
      compares && std::ranges::equal(before, storage.contents.snapshot(place.offset, bytes),
                                     [&](const Contents::Cell &a, const Contents::Cell &b) {
                                       valueTaints |= a.value.taint | b.value.taint;
                                       return a.kind == Contents::Cell::Kind::Unknown ||
                                              Contents::provablyEqual(terms_, a, b);
                                     });
  // Values that rest on unknowns may be equal in this run alone.
  journal_.restOn(agrees ? valueTaints : 0);
  for (uint64_t byte = 0; !agrees && !storage.agreeingWriters.empty() && byte < bytes; ++byte) {
    storage.agreeingWriters.erase(place.offset + byte);
  }
  if (compares && !agrees && exchanges) {
    storage.exchanged[place.offset] = step_;
  }
  // What a tile or a tensor copy stored is not known, so nothing agrees with it. Nor is what an
  // mbarrier holds, but several threads may run one initialisation.
  const auto isComparable = [&](const Shadow::Conflict &conflict) {
    return before[conflict.offset - place.offset].kind != Contents::Cell::Kind::Unknown ||
           (conflict.earlier.instruction == current_ &&
            program_.instructions[current_].op == Op::MBarrierInit);
  };
  for (const Shadow::Conflict &conflict : conflicts_) {
    if (agrees && mayAgree(conflict) && isComparable(conflict) &&
        !wasReplaced(conflict.earlier, place)) {
      std::vector<bool> &writers = storage.agreeingWriters[conflict.offset];
      writers.resize(geometry_.size());
      writers[record.thread] = true;
      writers[conflict.earlier.thread] = true;
    } else if (slice_.detail == Detail::Addresses && mayAgree(conflict)) {
      reportConflict(conflict, record, place, kValuesUnknown);
    } else {
      reportConflict(conflict, record, place);
    }
  }
}

/// The checks that concern accesses which are ordered with this one.
void Detector::inspectCells(const Record &record, const Place &place, uint64_t bytes) {
  if (geometry_.ranks > 1 && place.rank != geometry_.rankOf(record.thread) &&
      !record.has(Record::kAsync)) {
    remoteAccesses[{record.thread, place.rank}] = {record, place.offset};
    if (!order.clocks.knows(record.thread, clusterStarted)) {
      reportAbsentBlock(record, place.offset, place.rank, /*notStarted=*/true);
    }
  }
  const bool reads = !record.has(Record::kWrite);
  const bool mayAlias = reads && dynamicObjects_ > 1;
  // The only asynchronous reads that are atomic are those of mbarriers, in the generic proxy.
  const bool needsProxyFence = reads && record.has(Record::kAsync) && !record.has(Record::kAtomic);
  if (!mayAlias && !needsProxyFence && !record.has(Record::kCollective)) {
    return;
  }
  place.storage->shadow.forEachCell(place.offset, bytes, [&](const Shadow::Cell &cell) {
    const Record &written = cell.writes[0];
    if (written.empty()) {
      return;
    }
    const auto offset = static_cast<int64_t>(place.offset);
    if (mayAlias && cell.clobbered == record.object && written.object != record.object) {
      journal_.report(
          {.event = ExternAlias{describe(written, offset, 0), describe(record, offset, bytes)},
           .key = mix(written.object, record.object),
           .instruction = current_,
           .circumstances = circumstancesOf(written, record)});
    }
    if (needsProxyFence && !written.has(Record::kAsync) && order.precedes(written, record) &&
        !proxyFences.separate(order.clocks, written, record)) {
      reportRace(written, record, place.offset, circumstancesOf(written, record), true);
    }
    if (record.has(Record::kCollective) && written.has(Record::kCollective) && !reads &&
        !holdsNumbers(program_, program_.objects[record.object])) {
      checkReuse(written, record, place.offset);
    }
  });
}

void Detector::reportAbsentBlock(const Record &record, uint64_t offset, uint32_t rank,
                                 bool notStarted) {
  journal_.report({.event = ExitedBlockAccess{describe(record, static_cast<int64_t>(offset), 0),
                                              rank, notStarted},
                   .key = mix(record.instruction, notStarted ? 1 : 0),
                   .instruction = record.instruction,
                   .circumstances = record.has(Record::kAssumedControl) ? kUnderAssumption : 0U});
}

bool Detector::isOrderedAtCell(const Record &earlier, const Record &later,
                               const Place &place) const {
  // A fence can release the initialisation of an mbarrier and nothing else.
  if (program_.instructions[earlier.instruction].op == Op::MBarrierInit) {
    return order.clocks.knows(later.thread, {earlier.tag, 1});
  }
  // A flag is handed back: a poll has seen the earlier write, or one that replaced it.
  const auto setsFlag = [](const Record &record) {
    return record.has(Record::kWrite) && record.has(Record::kVolatile | Record::kAtomic);
  };
  const auto polls = place.storage->polls.find(place.offset);
  return setsFlag(earlier) && setsFlag(later) && polls != place.storage->polls.end() &&
         std::ranges::any_of(polls->second, [&](const auto &entry) {
           const auto &[moment, step] = entry.second;
           return step > earlier.step && order.clocks.knows(later.thread, moment);
         });
}

uint32_t Detector::loopBetween(const Record &earlier, const Record &later) const {
  for (uint32_t loop = program_.blocks[graph_.blockOf(later.instruction)].loop; loop != kNone;
       loop = program_.loops[loop].parent) {
    if (scheduler_.loops[loop].entryStep <= earlier.step &&
        earlier.step < scheduler_.loops[loop].tripStep &&
        graph_.inLoop(graph_.blockOf(earlier.instruction), loop)) {
      return loop;
    }
  }
  return kNone;
}

void Detector::forgetWritesSince(uint32_t step) {
  for (Storage &storage : storages_) {
    storage.mayBeWritten |= storage.shadow.lastWriteStep() >= step;
  }
}

uint16_t Detector::readShared(const Record &record, const Place &place, uint64_t bytes) {
  inspectCells(record, place, bytes);
  conflicts_.clear();
  const bool written = place.storage->shadow.access(order, record, place.offset, bytes, conflicts_);
  const uint16_t unwritten = written ? 0 : noteUnwritten(record, place, bytes);
  for (const Shadow::Conflict &conflict : conflicts_) {
    reportConflict(conflict, record, place);
  }
  return unwritten;
}

bool Detector::checkReuse(const Record &earlier, const Record &later, uint64_t offset) {
  const Milestones &thread = milestones[later.thread];
  const bool separated = earlier.step < thread.barrierStep ||
                         (sameWarp(earlier, later) && earlier.step < thread.warpSyncStep);
  const uint32_t call = program_.siteOf(current_).collective;
  const uint32_t earlierCall = program_.siteOf(earlier.instruction).collective;
  const bool sameCall = earlierCall == call && (earlier.step >= thread.collectiveStep ||
                                                loopBetween(earlier, later) == kNone);
  if (!separated && !sameCall) {
    const auto at = static_cast<int64_t>(offset);
    journal_.report({.event = CollectiveReuse{describe(earlier, at, 0), describe(later, at, 0)},
                     .key = mix(earlierCall, call),
                     .instruction = current_,
                     .circumstances = later.has(Record::kAssumedControl) ? kUnderAssumption : 0U});
  }
  return sameCall;
}

uint32_t Detector::circumstancesOf(const Record &earlier, const Record &later) const {
  const unsigned flags = earlier.flags | later.flags;
  const bool fromData = both(earlier, later, Record::kDataIndexed);
  const uint64_t root = graph_.rootsOfObject(later.object).shared;
  return ((flags & Record::kAssumedControl) != 0 ? kUnderAssumption : 0) |
         ((flags & Record::kAssumedAddress) != 0 ? kAtAssumedAddress : 0) |
         ((flags & Record::kDataIndexed) != 0 ? kAtDataIndex : 0) |
         (journal_.orderIsLost(earlier.step) ? kOrderUnknown : 0) |
         (fromData && (earlier.tag != later.tag || earlier.tag == 0) ? kFromOtherData : 0) |
         (fromData && later.tag == 0 ? kShapedByData : 0) |
         ((indexedByLostUpdates_ & root) != 0 ? kAfterLostUpdate : 0) |
         (outOfStep && scheduler_[earlier.thread].waitsAt != scheduler_[later.thread].waitsAt
              ? kOutOfStep
              : 0);
}

void Detector::reportConflict(const Shadow::Conflict &conflict, const Record &later,
                              const Place &place, uint32_t values) {
  const Record &earlier = conflict.earlier;
  if (isOrderedAtCell(earlier, later, place)) {
    return;
  }
  uint32_t circumstances =
      circumstancesOf(earlier, later) | values |
      (warpWaits.lieBetween(order.clocks, earlier, later) ? kAfterWarpWait : 0);
  if (both(earlier, later, Record::kCollective) && checkReuse(earlier, later, conflict.offset)) {
    circumstances |= kSameCollective;
  }
  const auto writers = place.storage->agreeingWriters.find(conflict.offset);
  if (writers != place.storage->agreeingWriters.end() && writers->second[earlier.thread] &&
      writers->second[later.thread] &&
      !(later.has(Record::kWrite) && wasReplaced(earlier, place))) {
    circumstances |= kSameValue;
  }
  reportRace(earlier, later, conflict.offset, circumstances, false);
}

void Detector::reportRace(const Record &earlier, const Record &later, uint64_t offset,
                          uint32_t circumstances, bool proxy) {
  const bool withinWarp = sameWarp(earlier, later);
  const auto [low, high] = std::minmax(earlier.instruction, later.instruction);
  const uint64_t key = mix(mix(low, high), withinWarp);
  if (!journal_.isNew(key, Event(Race{}).index(), circumstances, later.flags, earlier.flags)) {
    return;
  }
  if (both(earlier, later, Record::kUpdate) &&
      (circumstances & (kShapedByData | kOrderUnknown)) == 0) {
    indexedByLostUpdates_ |= graph_.indexedByLoadsBehind(later.instruction);
    storesSkippedByData |= indexedByLostUpdates_;
  }
  const auto at = static_cast<int64_t>(offset);
  const bool acrossBlocks = geometry_.rankOf(earlier.thread) != geometry_.rankOf(later.thread);
  Race race{describe(earlier, at, 0),
            describe(later, at, 0),
            withinWarp,
            acrossBlocks,
            loopBetween(earlier, later),
            proxy,
            earlier.has(Record::kAsync) ? order.operations[earlier.tag].beyondBytes : 0};
  if (arePassesInPlace(graph_, earlier, later)) {
    race.earlier.kind = race.later.kind = Access::Kind::Write;
  }
  journal_.add({race, key, later.instruction, earlier.instruction, circumstances, later.flags,
                earlier.flags});
}

uint16_t Detector::noteUnwritten(const Record &record, const Place &place, uint64_t bytes) {
  if (place.storage->mayBeWritten) {
    return 0;
  }
  const uint64_t root = graph_.rootsOfObject(place.object).shared;
  const uint32_t circumstances =
      (underAssumption() || (storesSkippedByInputs & root) != 0 ? kUnderAssumption : 0) |
      (record.has(Record::kAssumedAddress) ? kAtAssumedAddress : 0) |
      (record.has(Record::kDataIndexed) ? kAtDataIndex : 0) |
      ((storesSkippedByData & root) != 0 ? kStoreSkippedByData : 0) | (outOfStep ? kOutOfStep : 0);
  const auto sighting = [&](uint32_t use) {
    return Sighting{UninitializedRead{describe(record, static_cast<int64_t>(place.offset), bytes)},
                    current_,
                    current_,
                    kNone,
                    circumstances | use,
                    record.flags};
  };
  if (journal_.isNew(current_, Event(UninitializedRead{}).index(), circumstances | kUseUnknown,
                     record.flags, 0)) {
    journal_.add(sighting(kUseUnknown));
  }
  if (!slice_.followsUnwritten[current_]) {
    return 0;
  }
  if (unwrittenReads_.size() == UINT16_MAX) {
    journal_.shortcut(Shortcut::Kind::UnwrittenValues);
    return 0;
  }
  unwrittenReads_.push_back(sighting(0));
  return static_cast<uint16_t>(unwrittenReads_.size());
}

void Detector::use(const Value &value, uint32_t site) {
  const uint16_t read = terms_[value.term].unwritten;
  if (read == 0) {
    return;
  }
  Sighting sighting = unwrittenReads_[read - 1];
  std::get<UninitializedRead>(sighting.event).useSite = site;
  sighting.circumstances |= circumstances();
  journal_.report(std::move(sighting));
}

} // namespace smemlint::execute
