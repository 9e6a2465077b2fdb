#include "execute/sync/cluster.h"

#include <algorithm>

namespace smemlint::execute {

Cluster::Cluster(const Part &run, const Layout &layout, Evaluator &values, Detector &detector,
                 Fences &fences)
    : Part(run), layout_(layout), values_(values), detector_(detector), fences_(fences),
      arrivals_(geometry_.size()) {
  if (geometry_.ranks > 1) {
    detector_.clusterStarted = {detector_.order.clocks.newAgent(), 1};
    meeting_.add(detector_.clusterStarted);
  }
}

void Cluster::arrive(const Instruction &instruction) {
  charge(group_.threads.size() * 4);
  for (const ThreadId thread : group_.threads) {
    ++arrivals_[thread];
    anyArrived_ = true;
    detector_.milestones[thread].barrierStep = step_;
    fences_.release(thread, meeting_, instruction.has(kRelaxed));
  }
  complete();
}

void Cluster::wait() {
  for (const ThreadId thread : group_.threads) {
    if (arrivals_[thread] <= phase_) {
      detector_.order.clocks.acquire(thread, completed_);
    } else {
      scheduler_.block(thread, current_);
      waiting_.push_back(thread);
    }
  }
}

void Cluster::complete() {
  if (!anyArrived_) {
    return;
  }
  for (uint32_t thread = 0; thread < arrivals_.size(); ++thread) {
    if (!scheduler_[thread].exited && arrivals_[thread] <= phase_) {
      return;
    }
  }
  ++phase_;
  completed_ = meeting_.snapshot();
  for (const ThreadId thread : waiting_) {
    detector_.order.clocks.acquire(thread, completed_);
    scheduler_.unblock(thread);
  }
  waiting_.clear();
  anyArrived_ = false;
}

/// An access to another block must come before the exit of one of that block's threads.
void Cluster::checkRemoteAccesses() {
  // A block that polls may be waiting for the very atomic, though nothing orders the two.
  const bool polls = std::ranges::any_of(shapes_.loops, &LoopShape::polls);
  for (const auto &[who, access] : detector_.remoteAccesses) {
    const auto &[record, offset] = access;
    const uint32_t owner = who.second;
    bool awaited = polls && record.has(Record::kAtomic);
    for (uint32_t thread = 0; thread < geometry_.blockThreads && !awaited; ++thread) {
      awaited = detector_.order.clocks.knows(owner * geometry_.rankStride + thread,
                                             {record.thread, record.clock});
    }
    if (!awaited) {
      detector_.reportAbsentBlock(record, offset, owner, /*notStarted=*/false);
    }
  }
}

/// A launch that states no cluster makes clusters of one block.
bool Cluster::hasBlock(uint64_t rank) {
  const bool sizeIsKnown = geometry_.ranks > 1 || program_.clusterDims ||
                           scenario_.launch->location.line != 0 ||
                           scenario_.launch->cluster[0] != symbolic::kNoExpr;
  if (rank >= geometry_.ranks) {
    journal_.shortcut(sizeIsKnown ? Shortcut::Kind::OutsideCluster
                                  : Shortcut::Kind::UnknownCluster);
    journal_.leavePath();
    journal_.loseOrder(0, UINT32_MAX);
  } else if (!sizeIsKnown) {
    journal_.shortcut(Shortcut::Kind::UnknownCluster);
  }
  return rank < geometry_.ranks;
}

Value Cluster::inBlock(const Value &address, uint32_t rank) {
  if (geometry_.ranks == 1) {
    return address;
  }
  return {Layout::inBlock(values_.number(address), rank), 0, address.object, address.taint};
}

uint32_t Cluster::ownerOf(const Value &address, ThreadId thread) {
  return layout_.rankIn(values_.number(address), geometry_.rankOf(thread));
}

std::vector<uint32_t> Cluster::ranksIn(const Value &mask) {
  const auto bits = static_cast<uint16_t>(values_.number(mask));
  std::vector<uint32_t> ranks;
  for (uint32_t rank = 0; (bits >> rank) != 0; ++rank) {
    const bool named = (bits >> rank & 1U) != 0 && (bits != UINT16_MAX || rank < geometry_.ranks);
    if (named && hasBlock(rank)) {
      ranks.push_back(rank);
    }
  }
  return ranks;
}

void Cluster::mapAddresses(const Instruction &instruction) {
  const Lanes addresses = values_.read(instruction.operands[0]);
  const Lanes ranks = values_.read(instruction.operands[1]);
  const auto valueFor = [&](ThreadId thread) {
    uint64_t rank = values_.number(ranks[thread]);
    // A rank from data is taken to be right, like an index.
    if ((ranks[thread].taint & kData) != 0 && geometry_.ranks > 1) {
      rank %= geometry_.ranks;
    }
    return inBlock(addresses[thread], hasBlock(rank) ? rank : 0).tainted(ranks[thread].taint);
  };
  values_.writeEach(instruction.results[0], addresses.uniform() && ranks.uniform(), valueFor);
}

} // namespace smemlint::execute
