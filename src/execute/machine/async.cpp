#include "execute/machine/machine.h"

#include <algorithm>

namespace smemlint::execute {

using program::Op;
using program::Queue;
using program::Space;

namespace {

constexpr size_t kQueues = 3;
constexpr uint32_t kWarpGroupSize = 128;
constexpr uint64_t kMBarrierBytes = 8;
/// The size of a tensor copy lies in a descriptor that the host made. It is at least this.
constexpr uint64_t kSmallestBulkCopy = 16;

} // namespace

AsyncQueue &Machine::queueOf(ThreadId thread, Queue queue) {
  queues_.resize(threads_.size() * kQueues);
  return queues_[thread * kQueues + static_cast<size_t>(queue)];
}

/// Operations of one group that nothing has signalled yet end together, so they share an agent.
uint32_t Machine::issue(ThreadId thread, Queue queue) {
  AsyncQueue &state = queueOf(thread, queue);
  if (state.pending.empty() || state.pending.back().group != state.committed ||
      order_.operations[state.pending.back().operation].signalled.clock != 0) {
    state.pending.push_back({state.committed, static_cast<uint32_t>(order_.operations.size())});
    order_.operations.emplace_back();
  }
  return state.pending.back().operation;
}

void Machine::copyAsync(const Instruction &instruction) {
  const Lanes sizes = read(instruction.operands[2]);
  for (const ThreadId thread : group_.threads) {
    if (instruction.op == Op::BulkCopy) {
      copyBulk(instruction, thread);
    } else {
      copyLane(instruction, thread, number(sizes[thread]), Record::kAsync,
               issue(thread, Queue::Copy));
    }
  }
}

void Machine::copyBulk(const Instruction &instruction, ThreadId thread) {
  const bool tensor = instruction.operands[2].kind == Operand::Kind::Undefined;
  const uint64_t bytes = tensor ? kSmallestBulkCopy : number(read(instruction.operands[2])[thread]);
  if (instruction.operands[3].kind == Operand::Kind::Undefined) {
    copyLane(instruction, thread, bytes, Record::kAsync, issue(thread, Queue::Bulk));
    return;
  }
  const Value target = read(instruction.operands[0])[thread];
  const Value signal = read(instruction.operands[3])[thread];
  // Reductions into one place do not race with each other.
  const uint16_t flags = Record::kAsync | (instruction.has(program::kAtomic) ? Record::kAtomic : 0);
  const bool multicast = instruction.operands.size() > 4;
  const uint64_t ranks = multicast ? number(read(instruction.operands[4])[thread]) : 1;
  for (uint32_t rank = 0; rank < ranks_; ++rank) {
    MBarrier *barrier = (ranks >> rank & 1U) == 0
                            ? nullptr
                            : mbarrierAt({multicast ? inBlock(signal, rank) : signal}, thread);
    if (barrier == nullptr || spaceOf(target) != Space::Shared) {
      continue;
    }
    const auto operation = static_cast<uint32_t>(order_.operations.size());
    order_.operations.push_back({.signalled = {barrier->agent, barrier->phase + 1}});
    if (!multicast) {
      copyLane(instruction, thread, bytes, flags, operation);
    } else if (const auto place = locate(instruction, {inBlock(target, rank)}, thread, bytes)) {
      writeShared(recordFor(thread, *place, Record::kWrite | Record::kAsync, operation), *place,
                  bytes, [&](Contents &contents) { contents.forget(place->offset, bytes); });
    }
    if (tensor) {
      storageOf(multicast ? rank : rankOf(thread), target.object - 1).mayBeWritten = true;
    }
    barrier->hasTensorCopy |= tensor;
    barrier->transactionBytes -= tensor ? 0 : static_cast<int64_t>(bytes);
    advanceMBarrier(*barrier);
  }
}

/// Each thread names a piece of the operand, but the read is the warpgroup's: a wait by any of its
/// threads ends it.
void Machine::readAsync(const Instruction &instruction) {
  const Lanes addresses = read(instruction.operands[0]);
  const Lanes sizes = read(instruction.operands[1]);
  std::optional<uint32_t> warpGroup;
  for (const ThreadId thread : group_.threads) {
    if (const uint32_t first = thread - thread % rankStride_ % kWarpGroupSize; first != warpGroup) {
      warpGroup = first;
      const auto [agent, isNew] = warpGroupAgents_.try_emplace(first, 0);
      agent->second = isNew ? order_.clocks.newAgent() : agent->second;
      order_.operations.push_back(
          {.waited = {agent->second, queueOf(thread, Queue::Mma).committed + 1}});
    }
    const uint64_t bytes = number(sizes[thread]);
    charge(bytes);
    if (spaceOf(addresses[thread]) != Space::Shared) {
      result_.gaps.insert("cannot resolve the matrix descriptor at " +
                          placeOf(program_.siteOf(current_)));
    } else if (const auto place = locate(instruction, addresses, thread, bytes)) {
      readShared(recordFor(thread, *place, Record::kAsync, order_.operations.size() - 1), *place,
                 bytes);
    }
  }
}

void Machine::waitForGroups(const Instruction &instruction) {
  const auto kind = static_cast<Queue>(instruction.detail);
  Clocks::Meeting finishedProducts;
  charge(group_.threads.size() * 2);
  for (const ThreadId thread : group_.threads) {
    AsyncQueue &queue = queueOf(thread, kind);
    if (instruction.op == Op::Commit) {
      ++queue.committed;
      continue;
    }
    const uint64_t mayStay = number(read(instruction.operands[0])[thread]);
    const auto finished =
        static_cast<uint32_t>(queue.committed - std::min<uint64_t>(mayStay, queue.committed));
    std::erase_if(queue.pending, [&](const AsyncQueue::Entry &entry) {
      if (entry.group < finished) {
        order_.operations[entry.operation].waited = order_.clocks.now(thread);
      }
      return entry.group < finished;
    });
    const auto agent = warpGroupAgents_.find(thread - thread % rankStride_ % kWarpGroupSize);
    if (kind == Queue::Mma && agent != warpGroupAgents_.end()) {
      if (thread == agent->first || thread == group_.threads.front()) {
        finishedProducts = {};
        finishedProducts.add({agent->second, finished});
      }
      order_.clocks.acquire(thread, finishedProducts.snapshot());
    }
  }
}

/// Null if there is no initialised mbarrier at the address.
MBarrier *Machine::mbarrierAt(const Lanes &addresses, ThreadId thread) {
  static const Instruction kAccess{.op = Op::MBarrierInit, .alignment = kMBarrierBytes};
  const bool initialises = program_.instructions[current_].op == Op::MBarrierInit;
  const auto place = spaceOf(addresses[thread]) == Space::Shared
                         ? locate(kAccess, addresses, thread, kMBarrierBytes)
                         : std::nullopt;
  const auto found = place ? mbarriers_.find({place->storage, place->offset}) : mbarriers_.end();
  if (!place || (!initialises && found == mbarriers_.end())) {
    result_.gaps.insert("found no initialised mbarrier at " + placeOf(program_.siteOf(current_)));
    approximate_ = true;
    unorderedUntil_ = UINT32_MAX;
    return nullptr;
  }
  if (initialises) {
    writeShared(recordFor(thread, *place, Record::kWrite), *place, kMBarrierBytes,
                [&](Contents &contents) { contents.forget(place->offset, kMBarrierBytes); });
    return &(mbarriers_[{place->storage, place->offset}] = {.agent = order_.clocks.newAgent()});
  }
  // Only its initialisation can race with a use, and a relaxed cluster barrier orders that.
  if (ranks_ == 1) {
    readShared(recordFor(thread, *place, Record::kAtomic), *place, kMBarrierBytes);
  }
  return &found->second;
}

void Machine::updateMBarrier(const Instruction &instruction) {
  const Lanes addresses = read(instruction.operands[0]);
  const Lanes amounts = instruction.operands.size() > 1 ? read(instruction.operands[1]) : Lanes{};
  Value *tokens = instruction.results.empty() ? nullptr : writeLanes(instruction.results[0]);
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
    const int64_t amount = program::signExtend(number(amounts[thread]), 32);
    if (instruction.op == Op::MBarrierInit) {
      barrier->expected = barrier->pending = amount;
      continue;
    }
    if (instruction.op == Op::MBarrierExpect) {
      barrier->transactionBytes += amount;
      if (amount < 0) {
        order_.clocks.release(thread, barrier->meeting);
      }
    } else if (instruction.op == Op::MBarrierArrive) {
      order_.clocks.release(thread, barrier->meeting);
      barrier->pending -= amount;
      barrier->expected -= instruction.has(program::kDrop) ? amount : 0;
    } else {
      for (const AsyncQueue::Entry &entry : queueOf(thread, Queue::Copy).pending) {
        Epoch &signalled = order_.operations[entry.operation].signalled;
        signalled = signalled.clock == 0 ? Epoch{barrier->agent, barrier->phase + 1} : signalled;
      }
      barrier->pending -= instruction.has(program::kNoIncrement) ? 1 : 0;
    }
    advanceMBarrier(*barrier);
  }
}

void Machine::advanceMBarrier(MBarrier &barrier) {
  if (barrier.pending > 0 || barrier.transactionBytes != 0) {
    return;
  }
  ++barrier.phase;
  barrier.pending = barrier.expected;
  barrier.hasTensorCopy = false;
  barrier.meeting.add({barrier.agent, barrier.phase});
  barrier.completed = barrier.meeting.snapshot();
  std::ranges::move(testing_, std::back_inserter(ready_));
  testing_.clear();
}

/// Tensor copies are taken to bring the bytes that their mbarrier expects, once all are issued.
bool Machine::completeTensorCopies() {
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
void Machine::testMBarrier(const Instruction &instruction) {
  const Lanes addresses = read(instruction.operands[0]);
  const Lanes phases = read(instruction.operands[1]);
  Value *results =
      instruction.results.empty() ? nullptr : registers_.writeLanes(instruction.results[0], false);
  Group waiting{{}, group_.block, group_.position - 1, group_.control};
  charge(group_.threads.size() * 16);
  std::erase_if(group_.threads, [&](ThreadId thread) {
    const MBarrier *barrier = mbarrierAt(addresses, thread);
    const uint64_t phase = number(phases[thread]);
    const bool over =
        barrier == nullptr || (instruction.has(program::kParity) ? barrier->phase % 2 != phase % 2
                                                                 : barrier->phase > phase);
    if (over && barrier != nullptr) {
      order_.clocks.acquire(thread, barrier->completed);
      threads_[thread].barrierStep = step_;
    }
    if (results != nullptr) {
      results[thread] = {over};
    }
    if (over || step_ <= testsFailUntil_) {
      return false;
    }
    threads_[thread].waitsAt = current_;
    waiting.threads.push_back(thread);
    return true;
  });
  if (!waiting.threads.empty()) {
    testing_.push_back(std::move(waiting));
  }
}

} // namespace smemlint::execute
