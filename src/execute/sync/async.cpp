#include "execute/sync/async.h"

#include <algorithm>

namespace smemlint::execute {

namespace {

constexpr size_t kQueues = 3;
constexpr uint32_t kWarpGroupSize = 128;
constexpr unsigned kMostFruitlessTests = 6;
constexpr uint64_t kMBarrierBytes = 8;
/// The size of a tensor copy lies in a descriptor that the host made. It is at least this.
constexpr uint64_t kSmallestBulkCopy = 16;

} // namespace

Async::AsyncQueue &Async::queueOf(ThreadId thread, Queue queue) {
  queues_.resize(geometry_.size() * kQueues);
  return queues_[thread * kQueues + static_cast<size_t>(queue)];
}

/// Operations of one group that nothing has signalled yet end together, so they share an agent.
uint32_t Async::issue(ThreadId thread, Queue queue) {
  AsyncQueue &state = queueOf(thread, queue);
  if (state.pending.empty() || state.pending.back().group != state.committed ||
      detector_.order.operations[state.pending.back().operation].signalled.clock != 0) {
    state.pending.push_back(
        {state.committed, static_cast<uint32_t>(detector_.order.operations.size())});
    detector_.order.operations.emplace_back();
  }
  return state.pending.back().operation;
}

void Async::copyAsync(const Instruction &instruction) {
  const Lanes sizes = values_.read(instruction.operands[2]);
  for (const ThreadId thread : group_.threads) {
    if (instruction.op == Op::BulkCopy) {
      copyBulk(instruction, thread);
    } else {
      transfers_.copyLane(instruction, thread, values_.number(sizes[thread]), Record::kAsync,
                          issue(thread, Queue::Copy));
    }
  }
}

void Async::copyBulk(const Instruction &instruction, ThreadId thread) {
  const bool tensor = instruction.operands[2].kind == Operand::Kind::Undefined;
  const uint64_t bytes =
      tensor ? kSmallestBulkCopy : values_.number(values_.read(instruction.operands[2])[thread]);
  if (tensor) {
    journal_.shortcut(Shortcut::Kind::UnknownBox);
  }
  if (instruction.operands[3].kind == Operand::Kind::Undefined) {
    transfers_.copyLane(instruction, thread, bytes, Record::kAsync, issue(thread, Queue::Bulk));
    return;
  }
  const Value target = values_.read(instruction.operands[0])[thread];
  const Value signal = values_.read(instruction.operands[3])[thread];
  // Reductions into one place do not race with each other.
  const uint16_t flags = Record::kAsync | (instruction.has(kAtomic) ? Record::kAtomic : 0);
  const bool multicast = instruction.operands.size() > 4;
  const uint64_t ranks =
      multicast ? values_.number(values_.read(instruction.operands[4])[thread]) : 1;
  for (uint32_t rank = 0; rank < geometry_.ranks; ++rank) {
    MBarrier *barrier =
        (ranks >> rank & 1U) == 0
            ? nullptr
            : mbarrierAt({multicast ? locator_.inBlock(signal, rank) : signal}, thread);
    if (barrier == nullptr || layout_.spaceOf(target) != Space::Shared) {
      continue;
    }
    const auto operation = static_cast<uint32_t>(detector_.order.operations.size());
    detector_.order.operations.push_back({.signalled = {barrier->agent, barrier->phase + 1}});
    if (!multicast) {
      transfers_.copyLane(instruction, thread, bytes, flags, operation);
    } else if (const auto place =
                   locator_.locate(instruction, {locator_.inBlock(target, rank)}, thread, bytes)) {
      detector_.writeShared(
          detector_.recordFor(thread, *place, Record::kWrite | Record::kAsync, operation), *place,
          bytes, [&](Contents &contents) { contents.forget(place->offset, bytes); });
    }
    if (tensor) {
      detector_.storageOf(multicast ? rank : geometry_.rankOf(thread), target.object - 1)
          .mayBeWritten = true;
    }
    barrier->hasTensorCopy |= tensor;
    barrier->transactionBytes -= tensor ? 0 : static_cast<int64_t>(bytes);
    advanceMBarrier(*barrier);
  }
}

/// Each thread names a piece of the operand, but the read is the warpgroup's: a wait by any of its
/// threads ends it.
void Async::readAsync(const Instruction &instruction) {
  const Lanes addresses = values_.read(instruction.operands[0]);
  const Lanes sizes = values_.read(instruction.operands[1]);
  std::optional<uint32_t> warpGroup;
  for (const ThreadId thread : group_.threads) {
    if (const uint32_t first = thread - thread % geometry_.rankStride % kWarpGroupSize;
        first != warpGroup) {
      warpGroup = first;
      const auto [agent, isNew] = warpGroupAgents_.try_emplace(first, 0);
      agent->second = isNew ? detector_.order.clocks.newAgent() : agent->second;
      detector_.order.operations.push_back(
          {.waited = {agent->second, queueOf(thread, Queue::Mma).committed + 1}});
    }
    const uint64_t bytes = values_.number(sizes[thread]);
    charge(bytes);
    if (layout_.spaceOf(addresses[thread]) != Space::Shared) {
      journal_.shortcut(Shortcut::Kind::UnknownDescriptor);
    } else if (const auto place = locator_.locate(instruction, addresses, thread, bytes)) {
      detector_.readShared(detector_.recordFor(thread, *place, Record::kAsync,
                                               detector_.order.operations.size() - 1),
                           *place, bytes);
    }
  }
}

void Async::waitForGroups(const Instruction &instruction) {
  const auto kind = static_cast<Queue>(instruction.detail);
  Clocks::Meeting finishedProducts;
  charge(group_.threads.size() * 2);
  for (const ThreadId thread : group_.threads) {
    AsyncQueue &queue = queueOf(thread, kind);
    if (instruction.op == Op::Commit) {
      ++queue.committed;
      continue;
    }
    const uint64_t mayStay = values_.number(values_.read(instruction.operands[0])[thread]);
    const auto finished =
        static_cast<uint32_t>(queue.committed - std::min<uint64_t>(mayStay, queue.committed));
    std::erase_if(queue.pending, [&](const AsyncQueue::Entry &entry) {
      if (entry.group < finished) {
        detector_.order.operations[entry.operation].waited = detector_.order.clocks.now(thread);
      }
      return entry.group < finished;
    });
    const auto agent =
        warpGroupAgents_.find(thread - thread % geometry_.rankStride % kWarpGroupSize);
    if (kind == Queue::Mma && agent != warpGroupAgents_.end()) {
      if (thread == agent->first || thread == group_.threads.front()) {
        finishedProducts = {};
        finishedProducts.add({agent->second, finished});
      }
      detector_.order.clocks.acquire(thread, finishedProducts.snapshot());
    }
  }
}

/// Null if there is no initialised mbarrier at the address.
Async::MBarrier *Async::mbarrierAt(const Lanes &addresses, ThreadId thread) {
  static const Instruction kAccess{.op = Op::MBarrierInit, .alignment = kMBarrierBytes};
  const bool initialises = program_.instructions[current_].op == Op::MBarrierInit;
  const auto place = layout_.spaceOf(addresses[thread]) == Space::Shared
                         ? locator_.locate(kAccess, addresses, thread, kMBarrierBytes)
                         : std::nullopt;
  const auto found = place ? mbarriers_.find({place->storage, place->offset}) : mbarriers_.end();
  if (!place || (!initialises && found == mbarriers_.end())) {
    journal_.shortcut(Shortcut::Kind::UnknownMBarrier);
    journal_.leavePath();
    journal_.loseOrder(0, UINT32_MAX);
    return nullptr;
  }
  if (initialises) {
    detector_.writeShared(
        detector_.recordFor(thread, *place, Record::kWrite), *place, kMBarrierBytes,
        [&](Contents &contents) { contents.forget(place->offset, kMBarrierBytes); });
    return &(
        mbarriers_[{place->storage, place->offset}] = {.agent = detector_.order.clocks.newAgent()});
  }
  // Only its initialisation can race with a use, and a relaxed cluster barrier orders that.
  if (geometry_.ranks == 1) {
    detector_.readShared(detector_.recordFor(thread, *place, Record::kAtomic), *place,
                         kMBarrierBytes);
  }
  return &found->second;
}

void Async::updateMBarrier(const Instruction &instruction) {
  const Lanes addresses = values_.read(instruction.operands[0]);
  const Lanes amounts =
      instruction.operands.size() > 1 ? values_.read(instruction.operands[1]) : Lanes{};
  Value *tokens =
      instruction.results.empty() ? nullptr : values_.writeLanes(instruction.results[0]);
  charge(group_.threads.size() * 16);
  fruitlessTests_ = 0;
  for (const ThreadId thread : group_.threads) {
    MBarrier *barrier = mbarrierAt(addresses, thread);
    if (tokens != nullptr) {
      tokens[thread] = {barrier != nullptr ? barrier->phase : 0};
    }
    if (barrier == nullptr) {
      continue;
    }
    const int64_t amount = signExtend(values_.number(amounts[thread]), 32);
    if (instruction.op == Op::MBarrierInit) {
      barrier->expected = barrier->pending = amount;
      continue;
    }
    if (instruction.op == Op::MBarrierExpect) {
      barrier->transactionBytes += amount;
      if (amount < 0) {
        detector_.order.clocks.release(thread, barrier->meeting);
      }
    } else if (instruction.op == Op::MBarrierArrive) {
      detector_.order.clocks.release(thread, barrier->meeting);
      barrier->pending -= amount;
      barrier->expected -= instruction.has(kDrop) ? amount : 0;
    } else {
      for (const AsyncQueue::Entry &entry : queueOf(thread, Queue::Copy).pending) {
        Epoch &signalled = detector_.order.operations[entry.operation].signalled;
        signalled = signalled.clock == 0 ? Epoch{barrier->agent, barrier->phase + 1} : signalled;
      }
      barrier->pending -= instruction.has(kNoIncrement) ? 1 : 0;
    }
    advanceMBarrier(*barrier);
  }
}

void Async::advanceMBarrier(MBarrier &barrier) {
  if (barrier.pending > 0 || barrier.transactionBytes != 0) {
    return;
  }
  ++barrier.phase;
  barrier.pending = barrier.expected;
  barrier.hasTensorCopy = false;
  barrier.meeting.add({barrier.agent, barrier.phase});
  barrier.completed = barrier.meeting.snapshot();
  scheduler_.repeatTests();
}

/// Tensor copies are taken to bring the bytes that their mbarrier expects, once all are issued.
bool Async::completeTensorCopies() {
  bool any = false;
  for (auto &[address, barrier] : mbarriers_) {
    if (barrier.hasTensorCopy && barrier.pending <= 0) {
      barrier.transactionBytes = 0;
      advanceMBarrier(barrier);
      any = true;
    }
  }
  return any;
}

/// Threads whose phase is not over stay at the test until some phase ends.
void Async::testMBarrier(const Instruction &instruction) {
  const Lanes addresses = values_.read(instruction.operands[0]);
  const Lanes phases = values_.read(instruction.operands[1]);
  Value *results =
      instruction.results.empty() ? nullptr : values_.writeSomeLanes(instruction.results[0]);
  Group waiting{{}, group_.block, group_.position - 1, group_.control};
  // Code that does anything but test again sees how far the other threads happen to be.
  const uint32_t loop = program_.blocks[group_.block].loop;
  journal_.restOn(results == nullptr || (loop != kNone && shapes_.loops[loop].onlyWaits) ? 0
                                                                                         : kOrder);
  charge(group_.threads.size() * 16);
  std::erase_if(group_.threads, [&](ThreadId thread) {
    const MBarrier *barrier = mbarrierAt(addresses, thread);
    const uint64_t phase = values_.number(phases[thread]);
    const bool over =
        barrier == nullptr ||
        (instruction.has(kParity) ? barrier->phase % 2 != phase % 2 : barrier->phase > phase);
    if (over && barrier != nullptr) {
      detector_.order.clocks.acquire(thread, barrier->completed);
      detector_.milestones[thread].barrierStep = step_;
    }
    if (results != nullptr) {
      results[thread] = {over};
    }
    if (over || step_ <= testsFailUntil_) {
      return false;
    }
    scheduler_[thread].waitsAt = current_;
    waiting.threads.push_back(thread);
    return true;
  });
  if (!waiting.threads.empty()) {
    scheduler_.holdAtTest(std::move(waiting));
  }
}

/// A test of an mbarrier need not be a wait: let it fail, and see whether the code goes on.
bool Async::failOneTest() {
  if (++fruitlessTests_ > kMostFruitlessTests || !scheduler_.repeatOneTest()) {
    return false;
  }
  testsFailUntil_ = step_ + 1;
  return true;
}

} // namespace smemlint::execute
