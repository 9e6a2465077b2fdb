#include "execute/flow/branches.h"

#include <algorithm>

namespace smemlint::execute {

namespace {

constexpr uint32_t kVisitsRecorded = 3;
constexpr size_t kMostDecisions = 512;

/// Whether a condition is an equality of two run-time values when it is `outcome`.
bool elects(const Graph &graph, const Operand &condition, bool outcome) {
  const Instruction *test = graph.source(condition);
  if (test == nullptr) {
    return false;
  }
  const auto &operands = test->operands;
  switch (test->op) {
  case Op::Xor:
    return operands[1] == Operand::constant(1) && elects(graph, operands[0], !outcome);
  case Op::Eq:
  case Op::FEq:
  case Op::Ne:
    // Neighbours in one array differ where a run of equal keys begins, and that has one owner.
    return (outcome == (test->op != Op::Ne) || graph.comparesWithinArray(*test)) &&
           std::ranges::count(operands, Operand::Kind::Constant, &Operand::kind) == 0;
  default:
    return false;
  }
}

} // namespace

bool Branches::leaveBlock() {
  const Block &block = program_.blocks[group_.block];
  ++scheduler_.visits[group_.block];
  switch (block.exit) {
  case Block::Exit::Jump:
    jump(block.target);
    break;
  case Block::Exit::Return:
    return false;
  case Block::Exit::Trap:
    journal_.stop(RunResult::End::Trapped);
    break;
  case Block::Exit::Branch:
    if (slice_.blocks[group_.block].branchMatters) {
      branch(block);
      break;
    }
    if (graph_.side(group_.block, true).returns || graph_.side(group_.block, false).returns) {
      for (const ThreadId thread : group_.threads) {
        scheduler_[thread].returned = true;
      }
    }
    if (block.join == kNone) {
      return false;
    }
    jump(block.join);
  }
  return true;
}

void Branches::branch(const Block &block) {
  const Lanes condition = values_.read(block.condition);
  std::vector<ThreadId> taken;
  std::vector<ThreadId> others;
  if (const std::optional<bool> side = loops_.forcedExit()) {
    (*side ? taken : others) = group_.threads;
  } else {
    decideLanes(condition, taken, others);
  }
  noteControl(condition, !taken.empty(), !others.empty());
  const uint32_t from = group_.block;
  const Control control = group_.control;
  const uint32_t end = block.join;
  for (const bool side : {true, false}) {
    std::vector<ThreadId> &threads = side ? taken : others;
    if (threads.empty() || journal_.stopped()) {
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

void Branches::decideLanes(const Lanes &condition, std::vector<ThreadId> &taken,
                           std::vector<ThreadId> &others) {
  const uint32_t site = program_.blocks[group_.block].exitSite;
  const bool ownData = values_.isOwnData(condition);
  const bool warpData = values_.isWarpData(condition);
  const Operand &tested = program_.blocks[group_.block].condition;
  const Instruction *test = graph_.source(tested);
  const Lanes compared = test != nullptr && isIntegerComparison(test->op) &&
                                 graph_.definition(tested.index).block == group_.block
                             ? values_.read(test->operands[0])
                             : Lanes{};
  const auto outcome = [&](ThreadId thread) {
    const Value &value = condition[thread];
    if (value.term == 0) {
      return value.bits != 0;
    }
    detector_.use(value, site);
    if (const std::optional<uint64_t> known = terms_.evaluate(value)) {
      return *known != 0;
    }
    constexpr uint64_t kChoiceCost = 64;
    charge(kChoiceCost);
    return values_.ask({.kind = Question::Kind::Branch,
                        .value = value,
                        .thread = thread,
                        .ownData = ownData,
                        .warpData = warpData,
                        .compared = compared[thread]}) != 0;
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

void Branches::noteDecision(const Value &condition) {
  const uint32_t index = group_.block;
  std::vector<Decision> &decisions = journal_.result.path.decisions;
  const bool asserts = graph_.side(index, true).onlyTraps || graph_.side(index, false).onlyTraps;
  const bool taken = terms_.fold(condition).bits != 0;
  const bool traps = asserts && graph_.side(index, taken).onlyTraps;
  if (condition.term != 0 && !terms_.isData(condition) &&
      (traps ||
       (scheduler_.visits[index] <= kVisitsRecorded && decisions.size() < kMostDecisions))) {
    const uint32_t loop = program_.blocks[index].loop;
    decisions.push_back({index, condition, taken, loop == kNone ? 0 : scheduler_.loops[loop].trips,
                         asserts, traps});
  }
}

void Branches::noteControl(const Lanes &condition, bool anyTaken, bool anyOther) {
  const uint32_t index = group_.block;
  const uint32_t end = program_.blocks[index].join;
  uint16_t taint = condition[group_.threads.front()].taint | condition[group_.threads.back()].taint;
  for (const ThreadId thread : condition.many != nullptr ? Threads(group_.threads) : Threads()) {
    taint |= condition.many[thread].taint;
  }
  journal_.restOn(taint);
  const unsigned split = kSplit | (scheduler_.visits[index] == 1 ? kSplitAtOnce : 0);
  journal_.coverage().blocks[index] |=
      (anyTaken ? kTookTarget : 0) | (anyOther ? kTookOtherwise : 0) |
      (anyTaken && anyOther ? split : 0) |
      ((taint & (kAssumed | kData | kChosen)) != 0 ? kOpen : 0) |
      ((taint & kData) != 0 ? kOnData : 0) | ((taint & kPlacement) != 0 ? kOnPlacement : 0);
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
    scheduler_.loops[loop].boundAssumed = true;
  }
  const uint64_t skipped = (anyTaken ? graph_.side(index, false).sharedWrites : 0) |
                           (anyOther ? graph_.side(index, true).sharedWrites : 0);
  ((taint & kData) != 0 ? detector_.storesSkippedByData : detector_.storesSkippedByInputs) |=
      skipped;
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
    detector_.joinedOnData = true;
    if (end != kNone) {
      phis_.markAsData(end);
    }
    if (endsLoop) {
      phis_.markAsData(program_.loops[loop].header);
    }
  }
}

/// What a loop has counted, as in `while (size < n) size *= 2`, rests on what ended it.
void Branches::noteResultsOfLoops(uint32_t target) {
  for (uint32_t loop = program_.blocks[group_.block].loop;
       loop != kNone && !graph_.inLoop(target, loop); loop = program_.loops[loop].parent) {
    if (!scheduler_.loops[loop].boundAssumed) {
      continue;
    }
    for (const uint32_t result : shapes_.loops[loop].results) {
      const uint32_t slot = slice_.slotOf[result];
      const Lanes lanes = values_.read(result);
      if (slot < slice_.sharedSlots || slot >= slice_.slotCount ||
          (lanes[group_.threads.front()].taint & (kAssumed | kData)) != 0) {
        continue;
      }
      if (lanes.uniform()) {
        values_.write(result, lanes.one.tainted(kAssumed));
        continue;
      }
      Value *own = values_.writeSomeLanes(result);
      for (const ThreadId thread : group_.threads) {
        own[thread] = own[thread].tainted(kAssumed);
      }
    }
  }
}

void Branches::jump(uint32_t target) {
  noteResultsOfLoops(target);
  const uint32_t loop = program_.blocks[target].loop;
  const bool toHeader = loop != kNone && program_.loops[loop].header == target;
  const bool repeats = toHeader && graph_.inLoop(group_.block, loop);
  if (repeats) {
    loops_.repeatLoop(loop);
  } else {
    if (toHeader) {
      loops_.enterLoop(loop);
    }
    if (!slice_.blocks[target].phis.empty()) {
      phis_.movePhis(target);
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
  const bool yields = repeats && shapes_.loops[loop].polls && !scheduler_.loops[loop].bounded;
  yields ? scheduler_.yield() : scheduler_.requeue();
}

} // namespace smemlint::execute
