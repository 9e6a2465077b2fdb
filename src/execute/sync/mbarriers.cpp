#include "execute/sync/mbarriers.h"

#include <algorithm>

namespace smemlint::execute {

namespace {

constexpr uint64_t kMBarrierBytes = 8;
constexpr uint64_t kUseCost = 16;
/// Each mbarrier that threads wait at adds one to this.
constexpr unsigned kMostFruitlessTests = 6;

} // namespace

std::optional<Place> MBarriers::locate(const Value &address, ThreadId thread) {
  static const Instruction kAccess{.op = Op::MBarrierInit, .alignment = kMBarrierBytes};
  charge(kUseCost);
  const std::optional<Place> place =
      layout_.spaceOf(address) == Space::Shared
          ? locator_.locate(kAccess, {address}, thread, kMBarrierBytes)
          : std::nullopt;
  if (!place) {
    journal_.shortcut(Shortcut::Kind::UnknownMBarrier);
    journal_.leavePath();
    journal_.loseOrder(0, UINT32_MAX);
  }
  return place;
}

MBarriers::MBarrier &MBarriers::at(const Place &place) {
  const auto [entry, isNew] = mbarriers_.try_emplace({place.storage, place.offset});
  if (isNew) {
    entry->second.offset = place.offset;
    entry->second.agent = detector_.order.clocks.newAgent();
  }
  return entry->second;
}

MBarriers::MBarrier *MBarriers::use(const Value &address, ThreadId thread, uint32_t *operation) {
  const std::optional<Place> place = locate(address, thread);
  if (!place) {
    return nullptr;
  }
  MBarrier &barrier = at(*place);
  Record record = detector_.recordFor(thread, *place, Record::kAtomic);
  if (barrier.state == MBarrier::State::Early && barrier.origin.empty()) {
    // The run goes on as if the initialisation had come first. If it comes, the two race.
    barrier.origin = record;
    std::vector<Shadow::Conflict> ignored;
    place->storage->shadow.access(detector_.order, record, place->offset, kMBarrierBytes, ignored);
  }
  if (operation != nullptr) {
    *operation = detector_.order.add({.signalled = barrier.after(barrier.phases + 1)});
    record = detector_.recordFor(thread, *place, Record::kAtomic | Record::kAsync, *operation);
  }
  if (barrier.state == MBarrier::State::Live) {
    detector_.readShared(record, *place, kMBarrierBytes);
    checkIntact(barrier, record, *place);
  }
  return &barrier;
}

void MBarriers::checkIntact(MBarrier &barrier, const Record &record, const Place &place) {
  place.storage->shadow.forEachCell(place.offset, kMBarrierBytes, [&](const Shadow::Cell &cell) {
    const Record &written = cell.writes[0];
    if (written.step == barrier.origin.step || written.has(Record::kDataIndexed)) {
      return;
    }
    const auto offset = static_cast<int64_t>(place.offset);
    journal_.report({.event = MBarrierOverwritten{detector_.describe(written, offset, 0),
                                                  detector_.describe(record, offset, 0)},
                     .key = written.instruction,
                     .instruction = written.instruction,
                     .otherInstruction = current_,
                     .circumstances = detector_.circumstancesOf(written, record)});
    barrier.origin = written;
  });
}

void MBarriers::reportEarlyUse(const MBarrier &barrier) {
  const Record &use = barrier.origin;
  const uint32_t site = program_.instructions[use.instruction].site;
  if (journal_.offPath() || std::ranges::count(journal_.result.shortcuts,
                                               Shortcut::Kind::UnknownCall, &Shortcut::kind) != 0) {
    journal_.shortcutAt(site, Shortcut::Kind::UnknownMBarrier);
    return;
  }
  const Access access =
      detector_.describe(use, static_cast<int64_t>(barrier.offset), kMBarrierBytes);
  const bool assumed = (journal_.result.taints & (kAssumed | kData)) != 0;
  journal_.report({.event = UninitializedRead{access, site},
                   .key = use.instruction,
                   .instruction = use.instruction,
                   .circumstances = assumed ? kUnderAssumption : 0U,
                   .traits = use.flags});
}

void MBarriers::abandon(MBarrier &barrier) {
  barrier.state = MBarrier::State::Broken;
  journal_.loseOrder(0, UINT32_MAX);
  wakeWaiters(barrier);
}

bool MBarriers::reportUninitialised() {
  bool any = false;
  for (auto &[address, barrier] : mbarriers_) {
    if (barrier.state == MBarrier::State::Early) {
      reportEarlyUse(barrier);
      abandon(barrier);
      any = true;
    }
  }
  if (any) {
    journal_.leavePath();
  }
  return any;
}

int64_t MBarriers::amountOf(const Instruction &instruction, ThreadId thread) {
  return signExtend(values_.number(values_.read(instruction.operands[1])[thread]), 32);
}

void MBarriers::initialise(const Instruction &instruction) {
  const Lanes addresses = values_.read(instruction.operands[0]);
  for (const ThreadId thread : group_.threads) {
    const std::optional<Place> place = locate(addresses[thread], thread);
    if (!place) {
      continue;
    }
    MBarrier &barrier = at(*place);
    Record record = detector_.recordFor(thread, *place, Record::kWrite);
    if (barrier.state != MBarrier::State::Early) {
      barrier = {.offset = place->offset,
                 .agent = detector_.order.clocks.newAgent(),
                 .waiters = std::move(barrier.waiters)};
    } else if (!barrier.origin.empty() && detector_.order.precedes(barrier.origin, record)) {
      reportEarlyUse(barrier);
    }
    record.tag = barrier.agent;
    detector_.writeShared(record, *place, kMBarrierBytes, [&](Contents &contents) {
      contents.forget(place->offset, kMBarrierBytes);
    });
    fences_.noteInitialised(thread, barrier.after(0));
    barrier.state = MBarrier::State::Live;
    barrier.origin = record;
    barrier.expectedArrivals = amountOf(instruction, thread);
    if (barrier.phase.arrivals != 0) {
      advance(barrier);
    }
  }
}

/// It counts as a write, so that later uses find the mbarrier overwritten. libcu++ lets one lane
/// do it after the others' last arrivals with nothing in between, so that order is only noted.
void MBarriers::invalidate(const Instruction &instruction) {
  const Lanes addresses = values_.read(instruction.operands[0]);
  for (const ThreadId thread : group_.threads) {
    if (const std::optional<Place> place = locate(addresses[thread], thread)) {
      std::vector<Shadow::Conflict> uses;
      place->storage->shadow.access(detector_.order,
                                    detector_.recordFor(thread, *place, Record::kWrite),
                                    place->offset, kMBarrierBytes, uses);
      journal_.restOn(uses.empty() ? 0 : kOrder);
    }
  }
}

/// In another order, a thread that has not heard of the last phase's end could signal that phase.
void MBarriers::noteSignal(const MBarrier &barrier, ThreadId thread) {
  fruitlessTests_ = 0;
  if (barrier.phases != 0 && !detector_.order.clocks.knows(thread, barrier.after(barrier.phases))) {
    journal_.restOn(kOrder);
  }
}

void MBarriers::arrive(const Instruction &instruction) {
  const Lanes addresses = values_.read(instruction.operands[0]);
  const bool relaxed = instruction.has(kRelaxed);
  for (const ThreadId thread : group_.threads) {
    uint32_t operation = 0;
    MBarrier *barrier = use(addresses[thread], thread, relaxed ? &operation : nullptr);
    if (!instruction.results.empty()) {
      values_.writeSomeLanes(instruction.results[0])[thread] = {barrier != nullptr ? barrier->phases
                                                                                   : 0};
    }
    if (barrier == nullptr) {
      continue;
    }
    noteSignal(*barrier, thread);
    fences_.release(thread, barrier->meeting, relaxed);
    // To expect fewer from now on is also to arrive.
    if (instruction.has(kDrop)) {
      barrier->expectedArrivals -= amountOf(instruction, thread);
    } else {
      barrier->phase.arrivals += amountOf(instruction, thread);
    }
    advance(*barrier);
  }
}

void MBarriers::arriveAsync(const Instruction &instruction) {
  const auto queue = static_cast<Queue>(instruction.detail);
  const Lanes addresses = values_.read(instruction.operands[0]);
  for (const ThreadId thread : group_.threads) {
    const Epoch end = queues_.markEnd(thread, queue);
    const auto signal = [&](const Value &address) {
      const std::optional<Transaction> transaction = begin(address, thread);
      if (!transaction) {
        return;
      }
      MBarrier &barrier = *transaction->barrier;
      barrier.meeting.add(end);
      // The tensor core has used what the thread waited for, so its end vouches for that too.
      if (queue == Queue::TensorCore) {
        detector_.order.clocks.release(thread, barrier.meeting);
      }
      if (instruction.has(kNoIncrement)) {
        ++barrier.phase.arrivals;
        advance(barrier);
      } else {
        barrier.phase.mustPrecedeEnd.push_back(detector_.order.clocks.now(thread));
      }
    };
    if (instruction.operands.size() == 1) {
      signal(addresses[thread]);
      continue;
    }
    for (const uint32_t rank : cluster_.ranksIn(values_.read(instruction.operands[1])[thread])) {
      signal(cluster_.inBlock(addresses[thread], rank));
    }
  }
}

void MBarriers::expect(const Instruction &instruction) {
  const Lanes addresses = values_.read(instruction.operands[0]);
  for (const ThreadId thread : group_.threads) {
    const std::optional<Transaction> transaction = begin(addresses[thread], thread);
    if (!transaction) {
      continue;
    }
    Phase &phase = transaction->barrier->phase;
    if (const int64_t bytes = amountOf(instruction, thread); bytes >= 0) {
      phase.expectedBytes += bytes;
      phase.mustPrecedeEnd.push_back(detector_.order.clocks.now(thread));
    } else {
      phase.arrivedBytes -= bytes;
      fences_.release(thread, transaction->barrier->meeting, /*relaxed=*/true);
    }
    advance(*transaction->barrier);
  }
}

std::optional<MBarriers::Transaction> MBarriers::begin(const Value &address, ThreadId thread) {
  Transaction transaction;
  transaction.barrier = use(address, thread, &transaction.operation);
  if (transaction.barrier == nullptr) {
    return std::nullopt;
  }
  noteSignal(*transaction.barrier, thread);
  return transaction;
}

void MBarriers::complete(const Transaction &transaction, ThreadId thread,
                         std::optional<uint64_t> bytes) {
  MBarrier &barrier = *transaction.barrier;
  Phase &phase = barrier.phase;
  if (phase.expectedBytes == 0 &&
      !detector_.order.clocks.knows(thread, barrier.after(barrier.phases))) {
    detector_.order.operations[transaction.operation].beyondBytes =
        static_cast<uint32_t>(barrier.lastExpectedBytes);
    if (bytes && barrier.lastExpectedBytes != 0 && !barrier.firstSurplus) {
      barrier.firstSurplus = {barrier.lastExpectedBytes,
                              barrier.lastExpectedBytes + static_cast<int64_t>(*bytes)};
    }
  }
  if (bytes) {
    phase.arrivedBytes += static_cast<int64_t>(*bytes);
  } else if (phase.unknownSince == 0) {
    phase.unknownSince = step_;
  }
  advance(barrier);
}

void MBarriers::advance(MBarrier &barrier) {
  const Phase &phase = barrier.phase;
  if (barrier.state != MBarrier::State::Live || phase.arrivals < barrier.expectedArrivals ||
      phase.arrivedBytes != phase.expectedBytes || phase.unknownSince != 0) {
    return;
  }
  const bool isSettled = phase.arrivals == barrier.expectedArrivals &&
                         std::ranges::all_of(phase.mustPrecedeEnd, [&](const Epoch &epoch) {
                           return barrier.meeting.knows(epoch);
                         });
  journal_.restOn(isSettled ? 0 : kOrder);
  barrier.lastExpectedBytes = phase.expectedBytes;
  barrier.phase = {};
  barrier.meeting.add(barrier.after(++barrier.phases));
  barrier.completed = barrier.meeting.snapshot();
  wakeWaiters(barrier);
}

/// The oldest goes first, since later phases may still be owed copies that wait for it.
bool MBarriers::completeUnknownBytes() {
  MBarrier *oldest = nullptr;
  for (auto &[address, barrier] : mbarriers_) {
    const Phase &phase = barrier.phase;
    if (phase.unknownSince != 0 && phase.arrivals >= barrier.expectedArrivals &&
        (oldest == nullptr || phase.unknownSince < oldest->phase.unknownSince)) {
      oldest = &barrier;
    }
  }
  if (oldest != nullptr) {
    oldest->phase.unknownSince = 0;
    oldest->phase.arrivedBytes = oldest->phase.expectedBytes;
    advance(*oldest);
  }
  return oldest != nullptr;
}

void MBarriers::answer(const Instruction &test, ThreadId thread, bool over) {
  if (!test.results.empty()) {
    values_.writeSomeLanes(test.results[0])[thread] = {over};
  }
}

bool MBarriers::pass(MBarrier &barrier, const Instruction &test, const Waiter &waiter) {
  const uint32_t phases = barrier.phases;
  const bool over = test.has(kParity) ? phases % 2 != waiter.phase % 2 : phases > waiter.phase;
  if (!over && barrier.state != MBarrier::State::Broken) {
    return false;
  }
  Clocks &clocks = detector_.order.clocks;
  // In another order, the test could have been satisfied by an earlier phase.
  const bool couldBeEarly =
      test.has(kParity) ? phases > 1 && !clocks.knows(waiter.thread, barrier.after(phases - 1))
                        : phases != waiter.phase + 1;
  journal_.restOn(couldBeEarly ? kOrder : 0);
  barrier.phase.mustPrecedeEnd.push_back(clocks.now(waiter.thread));
  fences_.acquire(waiter.thread, barrier.completed, test.has(kRelaxed));
  detector_.milestones[waiter.thread].barrierStep = step_;
  answer(test, waiter.thread, true);
  return true;
}

void MBarriers::wakeWaiters(MBarrier &barrier) {
  std::erase_if(barrier.waiters, [&](const Waiter &waiter) {
    const bool passes =
        pass(barrier, program_.instructions[scheduler_[waiter.thread].waitsAt], waiter);
    if (passes) {
      scheduler_.unblock(waiter.thread);
    }
    return passes;
  });
}

/// Threads whose phase is not over stay at the test until it is, or until nothing else can move.
void MBarriers::test(const Instruction &instruction) {
  const Lanes addresses = values_.read(instruction.operands[0]);
  const Lanes phases = values_.read(instruction.operands[1]);
  // Code that does anything but test again sees how far the other threads happen to be.
  const uint32_t loop = program_.blocks[group_.block].loop;
  journal_.restOn(loop != kNone && shapes_.loops[loop].onlyWaits ? 0 : kOrder);
  for (const ThreadId thread : group_.threads) {
    MBarrier *barrier = use(addresses[thread], thread);
    const Waiter waiter{thread, step_, values_.number(phases[thread])};
    if (barrier == nullptr) {
      answer(instruction, thread, true);
    } else if (!pass(*barrier, instruction, waiter)) {
      scheduler_.block(thread, current_);
      barrier->waiters.push_back(waiter);
    }
  }
}

/// A test need not be a wait: let the oldest fail, and see whether the code goes on.
bool MBarriers::failOneTest() {
  uint32_t oldest = UINT32_MAX;
  unsigned awaited = 0;
  for (const auto &[address, barrier] : mbarriers_) {
    if (!barrier.waiters.empty()) {
      oldest = std::min(oldest, barrier.waiters.front().step);
      ++awaited;
    }
  }
  if (awaited == 0 || ++fruitlessTests_ > kMostFruitlessTests + awaited) {
    return false;
  }
  for (auto &[address, barrier] : mbarriers_) {
    std::erase_if(barrier.waiters, [&](const Waiter &waiter) {
      if (waiter.step == oldest) {
        answer(program_.instructions[scheduler_[waiter.thread].waitsAt], waiter.thread, false);
        scheduler_.unblock(waiter.thread);
      }
      return waiter.step == oldest;
    });
  }
  return true;
}

uint64_t MBarriers::fingerprint() const {
  uint64_t hash = 0;
  for (const auto &[address, barrier] : mbarriers_) {
    const Phase &phase = barrier.phase;
    hash = mix(mix(hash, barrier.phases % 2),
               mix(phase.arrivals, phase.expectedBytes - phase.arrivedBytes));
  }
  return hash;
}

std::optional<Divergence> MBarriers::findWrongBytes() const {
  for (const auto &[address, barrier] : mbarriers_) {
    const Phase &phase = barrier.phase;
    if (!barrier.waiters.empty() && phase.arrivals >= barrier.expectedArrivals &&
        phase.arrivedBytes != phase.expectedBytes) {
      const ThreadId thread = barrier.waiters.front().thread;
      return Divergence{.kind = Divergence::Kind::NeverCompletes,
                        .instruction = scheduler_[thread].waitsAt,
                        .waiting = geometry_.describe(thread),
                        .bytes = barrier.firstSurplus.value_or(
                            Divergence::Bytes{phase.expectedBytes, phase.arrivedBytes})};
    }
  }
  return std::nullopt;
}

} // namespace smemlint::execute
