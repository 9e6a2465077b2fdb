#include "execute/sync/queues.h"

#include <algorithm>
#include <utility>

namespace smemlint::execute {

Queues::State &Queues::stateOf(ThreadId thread, Queue queue) {
  return states_.try_emplace(queue, geometry_.size()).first->second[thread];
}

uint32_t Queues::agentOfWarpGroup(ThreadId thread) {
  const auto [agent, isNew] =
      warpGroupAgents_.try_emplace(thread - thread % geometry_.rankStride % kWarpGroupSize, 0);
  if (isNew) {
    agent->second = detector_.order.clocks.newAgent();
  }
  return agent->second;
}

uint32_t Queues::issue(ThreadId thread, Queue queue) {
  State &state = stateOf(thread, queue);
  // A product is the warpgroup's: a wait by any of its threads ends it.
  if (queue == Queue::Mma) {
    const Epoch end{agentOfWarpGroup(thread), state.committed + 1};
    const auto [product, isNew] = products_.try_emplace({end.agent, end.clock});
    if (isNew) {
      product->second = detector_.order.add({.waited = end});
    }
    return product->second;
  }
  // Operations of one group with no mark between them end together, and can be one.
  if (state.unmarked.empty() || state.pending.empty() ||
      state.pending.back().group != state.committed) {
    state.unmarked.push_back(detector_.order.add({}));
    state.pending.push_back({state.committed, state.unmarked.back()});
  }
  return state.pending.back().operation;
}

Epoch Queues::markEnd(ThreadId thread, Queue queue) {
  State &state = stateOf(thread, queue);
  if (state.mark.clock++ == 0) {
    state.mark.agent = detector_.order.clocks.newAgent();
  }
  for (const uint32_t operation : std::exchange(state.unmarked, {})) {
    detector_.order.operations[operation].signalled = state.mark;
  }
  return state.mark;
}

void Queues::commit(const Instruction &instruction) {
  charge(group_.threads.size() * 2);
  for (const ThreadId thread : group_.threads) {
    ++stateOf(thread, static_cast<Queue>(instruction.detail)).committed;
  }
}

uint32_t Queues::finishedGroups(const Instruction &instruction, ThreadId thread) {
  const uint32_t committed = stateOf(thread, static_cast<Queue>(instruction.detail)).committed;
  const uint64_t mayStay = values_.number(values_.read(instruction.operands[0])[thread]);
  return committed - static_cast<uint32_t>(std::min<uint64_t>(mayStay, committed));
}

void Queues::wait(const Instruction &instruction) {
  const auto queue = static_cast<Queue>(instruction.detail);
  charge(group_.threads.size() * 2);
  if (queue == Queue::Mma) {
    waitForProducts(instruction);
    return;
  }
  for (const ThreadId thread : group_.threads) {
    const uint32_t finished = finishedGroups(instruction, thread);
    std::erase_if(stateOf(thread, queue).pending, [&](const Entry &entry) {
      if (entry.group < finished) {
        detector_.order.operations[entry.operation].waited = detector_.order.clocks.now(thread);
      }
      return entry.group < finished;
    });
  }
}

void Queues::waitForProducts(const Instruction &instruction) {
  Clocks &clocks = detector_.order.clocks;
  Clocks::Meeting products;
  for (const Threads warp : warpsOf(group_.threads)) {
    const Epoch finished{agentOfWarpGroup(warp.front()), finishedGroups(instruction, warp.front())};
    // The warps of a warpgroup share one snapshot, so that they go on sharing their clocks.
    if (!products.knows(finished)) {
      products = {};
      products.add(finished);
    }
    for (const ThreadId thread : warp) {
      if (finished.clock != 0) {
        clocks.acquire(thread, products.snapshot());
      }
    }
    detector_.warpWaits.add(clocks, warp, step_);
  }
}

} // namespace smemlint::execute
