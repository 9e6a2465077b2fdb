#include "search/sampler.h"

#include <algorithm>

namespace smemlint::search {
namespace {

/// The size of the integers that each thread has of its own.
constexpr uint64_t kOwnScale = 3;

/// Whether a condition orders two values of one shared array, as a sort does.
bool ranksSharedValues(const Graph &graph, const Operand &condition, unsigned depth = 3) {
  const Instruction *test = graph.source(condition);
  if (test == nullptr || depth == 0 || !isPure(test->op) || test->operands.empty()) {
    return false;
  }
  if (test->op >= Op::ULt && test->op <= Op::SLe) {
    return graph.comparesWithinArray(*test);
  }
  return std::ranges::any_of(test->operands, [&](const Operand &part) {
    return ranksSharedValues(graph, part, depth - 1);
  });
}

} // namespace

uint64_t Sampler::argument(ParameterSlot /*slot*/, uint64_t most) {
  return std::min(plan_.argumentScale(), most);
}

uint64_t Sampler::dataScale(bool ownData) {
  choseSize_ |= !ownData;
  return ownData ? std::max<uint64_t>(kOwnScale, plan_.dataTrips)
                 : plan_.dataScale.value_or(plan_.argumentScale());
}

void Sampler::settle(const Question &question, Terms &terms) {
  if (!chooser_) {
    chooser_.emplace(terms, plan_.manyTiles);
  }
  switch (question.kind) {
  case Question::Kind::Branch:
    decideBranch(question, terms);
    break;
  case Question::Kind::Predicate:
    decidePredicate(question);
    break;
  case Question::Kind::Number:
    chooser_->settle(question.value, kOwnScale);
    break;
  case Question::Kind::SharedIndex:
    placeIndex(question, terms);
    break;
  case Question::Kind::PrivateIndex:
    chooser_->place(question.value, 1, *question.fits);
  }
}

void Sampler::decideBranch(const Question &question, Terms &terms) {
  choseData_ = true;
  chooseCase(question, terms);
  const bool wanted = wantedSide(question);
  if (question.ownData && ranksSharedValues(graph_, program_.blocks[question.block].condition)) {
    chooser_->rank(question.value, wanted);
    return;
  }
  constexpr uint64_t kWarpDataScale = kWarpSize + 8;
  chooser_->decide(
      question.value, wanted,
      std::min(dataScale(question.ownData), question.warpData ? kWarpDataScale : UINT64_MAX));
}

void Sampler::decidePredicate(const Question &question) {
  choseData_ = true;
  Policy policy = plan_.policy;
  for (uint32_t loop = program_.blocks[question.block].loop; loop != kNone;
       loop = program_.loops[loop].parent) {
    if (question.loops[loop].trips >= plan_.dataTrips && !question.loops[loop].bounded) {
      policy = Policy::Alternate;
    }
  }
  chooser_->decide(question.value, wantedTruth(policy, true, question),
                   dataScale(question.ownData));
}

/// Outside the array if the source's own bounds allow that, else inside. Some threads of each warp
/// choose the same cell, since nothing says that they cannot.
void Sampler::placeIndex(const Question &question, const Terms &terms) {
  const bool bounded = terms[question.value.term].bounded;
  // One thread is enough to show an overrun; the others go on to show races.
  if (bounded && question.lastThread) {
    chooser_->misplace(question.value, *question.fits);
  }
  // With no bound in the source, a large index might land in the next part of a carved buffer,
  // and any but 0 in the next row where the arguments set the rows' width.
  const uint64_t spread = bounded ? 1024 : (question.value.taint & kAssumed) != 0 ? 1 : 4;
  const uint64_t colliding = question.thread % 16 < 2 ? 0 : mix(0, question.thread) % spread;
  const uint64_t own = plan_.distinctIndexes ? question.thread : colliding;
  const bool sharedByAll = !question.ownData && !question.warpData;
  chooser_->place(question.value, sharedByAll ? dataScale(false) : own, *question.fits);
}

/// The first test of a `switch` fixes its value, so the case is chosen there.
void Sampler::chooseCase(const Question &question, Terms &terms) {
  const Operand &condition = program_.blocks[question.block].condition;
  const Instruction *test = graph_.source(condition);
  if (plan_.policy < Policy::Mixed || test == nullptr || !isIntegerComparison(test->op) ||
      graph_.definition(condition.index).block != question.block) {
    return;
  }
  const std::span<const uint64_t> cases = graph_.casesOf(test->operands[0]);
  const uint64_t pick =
      mix(question.ownData ? question.thread : plan_.dataScale.value_or(0), question.visit) %
      (cases.size() + 1);
  if (cases.size() > 1 && pick < cases.size()) {
    chooser_->decide(terms.apply({Op::Eq, test->width}, question.compared, {cases[pick]}), true,
                     dataScale(question.ownData));
  }
}

bool Sampler::wantedTruth(Policy policy, bool toward, const Question &question) {
  const uint32_t visit = question.visit;
  switch (policy) {
  case Policy::Away:
    return !toward;
  case Policy::Alternate:
    return toward == (visit % 2 == 1);
  case Policy::Mixed:
    return question.ownData ? (mix(mix(question.block, visit), question.thread) & 1U) != 0
                            : toward == (visit <= 1 || (mix(question.block, visit) & 1U) != 0);
  default:
    return toward;
  }
}

bool Sampler::wantedSide(const Question &question) const {
  const uint32_t index = question.block;
  const Block &block = program_.blocks[index];
  const Side &target = graph_.side(index, true);
  const Side &otherwise = graph_.side(index, false);
  if (target.onlyTraps != otherwise.onlyTraps) {
    return otherwise.onlyTraps;
  }
  bool toward = target.touchesShared || !otherwise.touchesShared;
  Policy policy = index == plan_.contraryBranch ? Policy::Away : plan_.policy;
  if (block.loop != kNone &&
      graph_.inLoop(block.target, block.loop) != graph_.inLoop(block.otherwise, block.loop)) {
    const LoopProgress &loop = question.loops[block.loop];
    toward = graph_.inLoop(block.target, block.loop);
    const uint32_t trips = policy == Policy::Mixed && question.ownData
                               ? 1 + mix(index, question.thread) % plan_.dataTrips
                               : plan_.dataTrips;
    if (loop.trips < trips || !loop.bounded) {
      return toward == (loop.trips < trips);
    }
  }
  // A loop that has not ended yet may be waiting for its branches to go another way.
  for (uint32_t loop = block.loop; loop != kNone; loop = program_.loops[loop].parent) {
    if (question.loops[loop].trips >= plan_.dataTrips && !question.loops[loop].bounded) {
      constexpr std::array kTurns{Policy::Away, Policy::Toward, Policy::Mixed};
      return wantedTruth(kTurns[question.loops[loop].trips / 2 % kTurns.size()], toward, question);
    }
  }
  if (policy == Policy::Untaken) {
    const uint8_t covered = earlier_.blocks[index] | question.covered->blocks[index];
    const bool otherIsNew = (covered & sideBit(toward)) != 0 && (covered & sideBit(!toward)) == 0;
    policy = otherIsNew ? Policy::Away : Policy::Mixed;
  }
  return wantedTruth(policy, toward, question);
}

} // namespace smemlint::search
