#include "prove/facts.h"

#include <deque>

namespace smemlint::prove {
namespace {

/// Leaving a fact out can only cost a proof.
constexpr unsigned kMostFacts = 24;

} // namespace

Facts::Known Facts::about(std::span<const ExprId> roots) {
  Known known;
  std::deque<std::pair<ExprId, bool>> pending;
  for (const ExprId root : roots) {
    pending.emplace_back(root, true);
  }
  std::vector<bool> seen;
  for (unsigned count = 0; !pending.empty() && !model_.meanings.empty(); pending.pop_front()) {
    const auto [root, direct] = pending.front();
    std::vector<ExprId> calls;
    pool_.walk(root, seen, [&](ExprId id) {
      if (pool_[id].kind == symbolic::Expr::Kind::Call &&
          model_.meanings.contains(pool_[id].value)) {
        calls.push_back(id);
      }
      return (pool_.marks(id) & kOnComputed) != 0;
    });
    for (const ExprId call : calls) {
      if (count++ >= kMostFacts) {
        return known;
      }
      const int64_t function = pool_[call].value;
      const Meaning &meaning = model_.meanings.at(function);
      const std::vector<ExprId> arguments = pool_.argumentsOf(call);
      Pool::Substitution substitution;
      ExprId real = Pool::kTrue;
      for (size_t index = 0; index < arguments.size(); ++index) {
        const Range range = pool_.range(meaning.parameters[index]);
        if (arguments[index] != meaning.parameters[index]) {
          substitution[meaning.parameters[index]] = arguments[index];
          real = pool_.both(real, pool_.between(pool_.constant(range.low), arguments[index],
                                                pool_.constant(range.high)));
        }
      }
      // A step is only known to hold in a trip that is really made.
      const ExprId all =
          direct && substitution.empty() ? pool_.both(meaning.fact, meaning.step) : meaning.fact;
      const ExprId fact = pool_.implies(real, pool_.substitute(all, substitution, kPrivate));
      known.facts = pool_.both(known.facts, fact);
      pending.emplace_back(fact, false);
      if (meaning.next != kNoExpr && direct) {
        known.counts.push_back(
            {function, call, pool_.substitute(meaning.next, substitution, kPrivate)});
        pending.emplace_back(known.counts.back().next, false);
      }
    }
  }
  return known;
}

ExprId Facts::order(const std::vector<Count> &own, const std::vector<Count> &others) {
  ExprId all = Pool::kTrue;
  for (const Count &first : own) {
    for (const Count &second : others) {
      if (first.function != second.function) {
        continue;
      }
      const ExprId call = forOther(second.call);
      const std::vector<ExprId> a = pool_.argumentsOf(first.call);
      const std::vector<ExprId> b = pool_.argumentsOf(call);
      ExprId sameLoop =
          pool_.both(pool_.atMost(Pool::kFalse, a[0]), pool_.atMost(Pool::kFalse, b[0]));
      for (size_t index = 1; index < a.size(); ++index) {
        sameLoop = pool_.both(sameLoop, pool_.equal(a[index], b[index]));
      }
      const ExprId rises = pool_.both(
          pool_.implies(pool_.below(a[0], b[0]), pool_.atMost(first.next, call)),
          pool_.implies(pool_.below(b[0], a[0]), pool_.atMost(forOther(second.next), first.call)));
      all = pool_.both(all, pool_.implies(sameLoop, rises));
    }
  }
  return all;
}

void Facts::cloneNewUnknowns() {
  for (; cloned_ < model_.privateUnknowns.size(); ++cloned_) {
    const ExprId own = model_.privateUnknowns[cloned_];
    other_[own] = pool_.unknown(pool_.range(own), pool_.marks(own));
    if ((pool_.marks(own) & kOnThread) != 0) {
      inStep_[own] = other_[own];
    }
  }
}

ExprId Facts::forOther(ExprId id) {
  cloneNewUnknowns();
  return pool_.substitute(id, other_, kPrivate);
}

ExprId Facts::forOtherInStep(ExprId id) {
  cloneNewUnknowns();
  return pool_.substitute(id, inStep_, kOnThread);
}

ExprId Facts::privateUnknown(Range range) {
  const ExprId own = pool_.unknown(range, kOnPart);
  other_[own] = pool_.unknown(range, kOnPart);
  return own;
}

} // namespace smemlint::prove
