#include "execute/flow/phis.h"

#include <algorithm>

namespace smemlint::execute {

Lanes Phis::incoming(const Phi &phi) const {
  const auto found = std::ranges::find(phi.incoming, group_.block, &Phi::Incoming::block);
  return found == phi.incoming.end() ? Lanes{} : values_.read(found->value);
}

/// All phis read before any is written.
void Phis::movePhis(uint32_t target) {
  const auto &phis = slice_.blocks[target].phis;
  const Threads threads = group_.threads;
  const uint16_t taint = joinsData_[target] ? kData | kAssumed : 0;
  scratch_.clear();
  movingNumbers_.resize(std::max(movingNumbers_.size(), phis.size()));
  movingLanes_.clear();
  for (const Phi *phi : phis) {
    const Lanes lanes = incoming(*phi);
    charge(lanes.uniform() ? 1 : threads.size());
    if (lanes.numbers != nullptr) {
      movingNumbers_[movingLanes_.size()] = *lanes.numbers;
      movingNumbers_[movingLanes_.size()].addTaint(taint);
    } else if (!lanes.uniform()) {
      for (const ThreadId thread : threads) {
        scratch_.push_back(lanes.many[thread].tainted(taint));
      }
    }
    movingLanes_.push_back(lanes);
  }
  const Value *next = scratch_.data();
  for (size_t index = 0; index < phis.size(); ++index) {
    if (movingLanes_[index].uniform()) {
      values_.write(phis[index]->result, movingLanes_[index].one.tainted(taint));
    } else if (movingLanes_[index].numbers != nullptr) {
      values_.write(phis[index]->result, movingNumbers_[index]);
    } else {
      Value *lanes = values_.writeLanes(phis[index]->result);
      for (const ThreadId thread : threads) {
        lanes[thread] = *next++;
      }
    }
  }
}

} // namespace smemlint::execute
