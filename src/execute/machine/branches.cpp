#include "execute/machine/machine.h"

#include <algorithm>

namespace smemlint::execute {

using program::Block;
using program::Op;

namespace {

/// How many trips a loop gets when nothing but data ends it.
constexpr uint32_t kDataTrips = 3;
constexpr size_t kMostDecisions = 512;

bool comparesWithinArray(const Graph &graph, const program::Instruction &test) {
  const program::Instruction *a = graph.source(test.operands[0]);
  const program::Instruction *b = graph.source(test.operands[1]);
  return a != nullptr && b != nullptr && (graph.reads(*a).shared & graph.reads(*b).shared) != 0;
}

/// Whether a condition is an equality of two run-time values when it is `outcome`.
bool elects(const Graph &graph, const program::Operand &condition, bool outcome) {
  const program::Instruction *test = graph.source(condition);
  if (test == nullptr) {
    return false;
  }
  const auto &operands = test->operands;
  switch (test->op) {
  case Op::Xor:
    return operands[1] == program::Operand::constant(1) && elects(graph, operands[0], !outcome);
  case Op::Eq:
  case Op::FEq:
  case Op::Ne:
    // Neighbours in one array differ where a run of equal keys begins, and that has one owner.
    return (outcome == (test->op != Op::Ne) || comparesWithinArray(graph, *test)) &&
           std::ranges::count(operands, program::Operand::Kind::Constant,
                              &program::Operand::kind) == 0;
  default:
    return false;
  }
}

/// Whether a condition orders two values of one shared array, as a sort does.
bool ranksSharedValues(const Graph &graph, const program::Operand &condition, unsigned depth = 3) {
  const program::Instruction *test = graph.source(condition);
  if (test == nullptr || depth == 0 || !isPure(test->op) || test->operands.empty()) {
    return false;
  }
  if (test->op >= Op::ULt && test->op <= Op::SLe) {
    return comparesWithinArray(graph, *test);
  }
  return std::ranges::any_of(test->operands, [&](const program::Operand &part) {
    return ranksSharedValues(graph, part, depth - 1);
  });
}

} // namespace

void Machine::leaveBlock() {
  const Block &block = program_.blocks[group_.block];
  ++visits_[group_.block];
  switch (block.exit) {
  case Block::Exit::Jump:
    jump(block.target);
    break;
  case Block::Exit::Return:
    exitGroup();
    break;
  case Block::Exit::Trap:
    stop(RunResult::End::Trapped);
    break;
  case Block::Exit::Branch:
    if (slice_.blocks[group_.block].branchMatters) {
      branch(block);
      break;
    }
    if (graph_.side(group_.block, true).returns || graph_.side(group_.block, false).returns) {
      for (const ThreadId thread : group_.threads) {
        threads_[thread].returned = true;
      }
    }
    block.join == kNone ? exitGroup() : jump(block.join);
  }
}

void Machine::branch(const Block &block) {
  const Lanes condition = read(block.condition);
  std::vector<ThreadId> taken;
  std::vector<ThreadId> others;
  if (const std::optional<bool> side = forcedExit()) {
    (*side ? taken : others) = group_.threads;
    approximate_ = true;
    // The code after the loop may expect another buffer than the one that the last trip used.
    unorderedUntil_ = std::max(unorderedUntil_, step_);
  } else {
    decideLanes(condition, taken, others);
  }
  noteControl(condition, !taken.empty(), !others.empty());
  const uint32_t from = group_.block;
  const Control control = group_.control;
  const uint32_t end = block.join;
  for (const bool side : {true, false}) {
    std::vector<ThreadId> &threads = side ? taken : others;
    if (threads.empty() || stopped_) {
      continue;
    }
    group_ = {std::move(threads), from, 0, control};
    if (control.data >= end && (condition[group_.threads.front()].taint & kData) != 0 &&
        elects(graph_, block.condition, side)) {
      group_.control.elected = std::max(control.elected, end);
    }
    jump(side ? block.target : block.otherwise);
  }
}

void Machine::decideLanes(const Lanes &condition, std::vector<ThreadId> &taken,
                          std::vector<ThreadId> &others) {
  const uint32_t site = program_.blocks[group_.block].exitSite;
  const bool ownData = isOwnData(condition);
  constexpr uint64_t kWarpDataScale = kWarpSize + 8;
  const uint64_t scale =
      std::min(dataScale(ownData), isWarpData(condition) ? kWarpDataScale : UINT64_MAX);
  const auto outcome = [&](ThreadId thread) {
    const Value &value = condition[thread];
    if (value.term == 0) {
      return value.bits != 0;
    }
    use(value, site);
    if (const std::optional<uint64_t> known = terms_.evaluate(value)) {
      return *known != 0;
    }
    constexpr uint64_t kChoiceCost = 64;
    charge(kChoiceCost);
    result_.choseData = true;
    for (uint32_t loop = program_.blocks[group_.block].loop; loop != kNone;
         loop = program_.loops[loop].parent) {
      loops_[loop].choseData = true;
    }
    chooseCase(thread, ownData);
    const bool wanted = wantedSide(thread, ownData);
    return ownData && ranksSharedValues(graph_, program_.blocks[group_.block].condition)
               ? chooser_.rank(value, wanted)
               : chooser_.decide(value, wanted, scale);
  };

  const ThreadId lead = group_.threads.front();
  noteDecision(condition[lead]);
  if (condition.uniform()) {
    (outcome(lead) ? taken : others) = group_.threads;
    return;
  }
  if (const Value &last = condition[group_.threads.back()]; !last.sameAs(condition[lead])) {
    noteDecision(last);
  }
  charge(group_.threads.size());
  taken.reserve(group_.threads.size());
  others.reserve(group_.threads.size());
  for (const ThreadId thread : group_.threads) {
    const bool truth =
        condition.numbers != nullptr ? condition.numbers->bits[thread] != 0 : outcome(thread);
    (truth ? taken : others).push_back(thread);
  }
}

/// The first test of a `switch` fixes its value, so the case is chosen there.
void Machine::chooseCase(ThreadId thread, bool ownData) {
  const Operand &condition = program_.blocks[group_.block].condition;
  const Instruction *test = graph_.source(condition);
  if (setup_.policy < Policy::Mixed || test == nullptr || !program::isIntegerComparison(test->op) ||
      graph_.definition(condition.index).block != group_.block) {
    return;
  }
  const std::span<const uint64_t> cases = graph_.casesOf(test->operands[0]);
  const uint64_t pick =
      mix(ownData ? thread : setup_.dataScale.value_or(0), visits_[group_.block]) %
      (cases.size() + 1);
  if (cases.size() > 1 && pick < cases.size()) {
    const Value value = read(test->operands[0])[thread];
    chooser_.decide(terms_.apply({Op::Eq, test->width}, value, {cases[pick]}), true,
                    dataScale(ownData));
  }
}

void Machine::noteDecision(const Value &condition) {
  const uint32_t index = group_.block;
  std::vector<Decision> &decisions = result_.path.decisions;
  const bool asserts = graph_.side(index, true).onlyTraps || graph_.side(index, false).onlyTraps;
  const bool taken = terms_.fold(condition).bits != 0;
  const bool traps = asserts && graph_.side(index, taken).onlyTraps;
  if (condition.term != 0 && !terms_.isData(condition) &&
      (traps || (visits_[index] <= kDataTrips && decisions.size() < kMostDecisions))) {
    const uint32_t loop = program_.blocks[index].loop;
    decisions.push_back(
        {index, condition, taken, loop == kNone ? 0 : loops_[loop].trips, asserts, traps});
  }
}

void Machine::noteControl(const Lanes &condition, bool anyTaken, bool anyOther) {
  const uint32_t index = group_.block;
  const uint32_t end = program_.blocks[index].join;
  const uint16_t taint =
      condition[group_.threads.front()].taint | condition[group_.threads.back()].taint;
  result_.taints |= taint;
  result_.coverage.blocks[index] |= (anyTaken ? kTookTarget : 0) | (anyOther ? kTookOtherwise : 0) |
                                    (taint != 0 ? kOpen : 0) | ((taint & kData) != 0 ? kOnData : 0);
  Control &control = group_.control;
  if (anyTaken && anyOther && control.split <= end) {
    control.split = end;
    control.splitBlock = index;
  }
  if ((taint & (kAssumed | kData)) == 0) {
    return;
  }
  control.assumed = std::max(control.assumed, end);
  const uint32_t loop = program_.blocks[index].loop;
  const bool endsLoop = loop != kNone && !graph_.inLoop(end, loop);
  if (endsLoop) {
    loops_[loop].boundAssumed = true;
  }
  const uint64_t skipped = (anyTaken ? graph_.side(index, false).sharedWrites : 0) |
                           (anyOther ? graph_.side(index, true).sharedWrites : 0);
  ((taint & kData) != 0 ? storesSkippedByData_ : storesSkippedByInputs_) |= skipped;
  if ((taint & kData) == 0 || condition.uniform()) {
    return;
  }
  const uint32_t signature = terms_[condition[group_.threads.front()].term].signature;
  // A value that data decided through earlier branches has no signature.
  if ((signature == 0 && condition[group_.threads.front()].term == 0 && (taint & kAssumed) != 0) ||
      std::ranges::any_of(group_.threads, [&](ThreadId thread) {
        return terms_[condition[thread].term].signature != signature;
      })) {
    control.data = std::max(control.data, end);
    joinedOnData_ = true;
    if (end != kNone) {
      joinsData_[end] = true;
    }
    if (endsLoop) {
      joinsData_[program_.loops[loop].header] = true;
    }
  }
}

/// Whether neighbouring threads have data of their own here, rather than one shared unknown.
bool Machine::isOwnData(const Lanes &lanes) const {
  const Threads threads = group_.threads;
  return !lanes.uniform() && threads.size() > 1 &&
         terms_[lanes[threads.back()].term].signature !=
             terms_[lanes[threads[threads.size() - 2]].term].signature;
}

/// Whether the unknown differs between the ends of the group, as a row's length does by warp.
bool Machine::isWarpData(const Lanes &lanes) const {
  const Threads threads = group_.threads;
  // The first thread may have multiplied the unknown by 0.
  const uint32_t first = terms_[lanes[threads.front()].term].signature;
  return first != 0 && first != terms_[lanes[threads.back()].term].signature;
}

uint64_t Machine::dataScale(bool ownData) const {
  if (ownData || setup_.purpose == RunSetup::Purpose::Small) {
    return kDataTrips;
  }
  return setup_.dataScale.value_or(inputs_.scale());
}

bool Machine::wantedTruth(Policy policy, bool toward, ThreadId thread, bool ownData) const {
  const uint32_t visit = visits_[group_.block];
  switch (policy) {
  case Policy::Away:
    return !toward;
  case Policy::Alternate:
    return toward == (visit % 2 == 1);
  case Policy::Mixed:
    return ownData ? (mix(mix(group_.block, visit), thread) & 1U) != 0
                   : toward == (visit <= 1 || (mix(group_.block, visit) & 1U) != 0);
  default:
    return toward;
  }
}

bool Machine::wantedSide(ThreadId thread, bool ownData) const {
  const uint32_t index = group_.block;
  const Block &block = program_.blocks[index];
  const Side &target = graph_.side(index, true);
  const Side &otherwise = graph_.side(index, false);
  if (target.onlyTraps != otherwise.onlyTraps) {
    return otherwise.onlyTraps;
  }
  bool toward = target.touchesShared || !otherwise.touchesShared;
  Policy policy = index == setup_.contraryBranch ? Policy::Away : setup_.policy;
  if (block.loop != kNone &&
      graph_.inLoop(block.target, block.loop) != graph_.inLoop(block.otherwise, block.loop)) {
    const LoopState &loop = loops_[block.loop];
    toward = graph_.inLoop(block.target, block.loop);
    const uint32_t trips =
        policy == Policy::Mixed && ownData ? 1 + mix(index, thread) % kDataTrips : kDataTrips;
    if (loop.trips < trips || !loop.bounded) {
      return toward == (loop.trips < trips);
    }
  }
  // A loop that has not ended yet may be waiting for its branches to go another way.
  for (uint32_t loop = block.loop; loop != kNone; loop = program_.loops[loop].parent) {
    if (loops_[loop].trips >= kDataTrips && !loops_[loop].bounded) {
      constexpr std::array kTurns{Policy::Away, Policy::Toward, Policy::Mixed};
      return wantedTruth(kTurns[loops_[loop].trips / 2 % kTurns.size()], toward, thread, ownData);
    }
  }
  if (policy == Policy::Untaken) {
    const uint8_t covered = setup_.earlier->blocks[index] | result_.coverage.blocks[index];
    const bool otherIsNew = (covered & sideBit(toward)) != 0 && (covered & sideBit(!toward)) == 0;
    policy = otherIsNew ? Policy::Away : Policy::Mixed;
  }
  return wantedTruth(policy, toward, thread, ownData);
}

bool Machine::decideTruth(const Lanes &predicate, ThreadId thread) {
  const Value &value = predicate[thread];
  result_.taints |= value.taint;
  if (const std::optional<uint64_t> known = terms_.evaluate(value)) {
    return *known != 0;
  }
  result_.choseData = true;
  Policy policy = setup_.policy;
  for (uint32_t loop = program_.blocks[group_.block].loop; loop != kNone;
       loop = program_.loops[loop].parent) {
    loops_[loop].choseData = true;
    if (loops_[loop].trips >= kDataTrips && !loops_[loop].bounded) {
      policy = Policy::Alternate;
    }
  }
  const bool ownData = isOwnData(predicate);
  return chooser_.decide(value, wantedTruth(policy, true, thread, ownData), dataScale(ownData));
}

Lanes Machine::incoming(const program::Phi &phi) const {
  const auto found = std::ranges::find(phi.incoming, group_.block, &program::Phi::Incoming::block);
  return found == phi.incoming.end() ? Lanes{} : read(found->value);
}

/// All phis read before any is written.
void Machine::movePhis(uint32_t target) {
  const auto &phis = slice_.blocks[target].phis;
  const Threads threads = group_.threads;
  const uint16_t taint = joinsData_[target] ? kData | kAssumed : 0;
  scratch_.clear();
  movingNumbers_.resize(std::max(movingNumbers_.size(), phis.size()));
  movingLanes_.clear();
  for (const program::Phi *phi : phis) {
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
      write(phis[index]->result, movingLanes_[index].one.tainted(taint));
    } else if (movingLanes_[index].numbers != nullptr) {
      write(phis[index]->result, movingNumbers_[index]);
    } else {
      Value *lanes = writeLanes(phis[index]->result);
      for (const ThreadId thread : threads) {
        lanes[thread] = *next++;
      }
    }
  }
}

void Machine::jump(uint32_t target) {
  const uint32_t loop = program_.blocks[target].loop;
  const bool toHeader = loop != kNone && program_.loops[loop].header == target;
  const bool repeats = toHeader && graph_.inLoop(group_.block, loop);
  if (repeats) {
    repeatLoop(loop);
  } else {
    if (toHeader) {
      enterLoop(loop);
    }
    if (!slice_.blocks[target].phis.empty()) {
      movePhis(target);
    }
  }
  Control &control = group_.control;
  // Whether a thread ran to the kernel's end may rest on an assumption: keep that in mind.
  const bool ends = program_.blocks[target].exit == Block::Exit::Return &&
                    slice_.blocks[target].instructions.empty();
  for (uint32_t *end : {&control.assumed, &control.data, &control.elected, &control.split}) {
    *end = *end <= target && !ends ? 0 : *end;
  }
  group_.block = target;
  group_.position = 0;
  const bool yields = repeats && shapes_.loops[loop].polls && !loops_[loop].bounded;
  (yields ? yielded_ : ready_).push_back(std::move(group_));
}

} // namespace smemlint::execute
