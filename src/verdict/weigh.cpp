#include "verdict/weigh.h"

#include "smemlint/program/scalars.h"
#include "smemlint/symbolic/expressions.h"
#include "verdict/grid_tail.h"
#include "verdict/guessed_block.h"
#include "verdict/intent.h"
#include "verdict/loaded_sizes.h"
#include "verdict/small_sizes.h"

#include <algorithm>

namespace smemlint::verdict {

using symbolic::Condition;
using Result = Experiments::Result;

namespace {

constexpr size_t kMostInputs = 16;

bool hasOtherSizes(const Plan &a, const Plan &b) {
  return a.policy == b.policy &&
         (a.scenario.values != b.scenario.values || a.given.arguments != b.given.arguments);
}

/// Whether the fault uses only values that the code fixes.
bool isFixed(const Program &program, const Outcome &outcome, const Sighting &sighting) {
  const symbolic::Scenario &scenario = outcome.plan.scenario;
  if (sighting.is<ExcessCapacity>()) {
    return !scenario.bytesAssumed && scenario.launch->architecture.empty();
  }
  const auto *overrun = std::get_if<OutOfBounds>(&sighting.event);
  if (overrun != nullptr && program.objects[overrun->access.object].dynamic &&
      scenario.dynamicBytes == 0U && !scenario.bytesAssumed) {
    return true;
  }
  return !sighting.has(kUnderAssumption | kAtAssumedAddress | kAtDataIndex) &&
         !scenario.blockAssumed &&
         (!scenario.gridAssumed || scenario.blockIndex == kOrigin ||
          (outcome.result.taints & kChosen) == 0);
}

/// Whether other arguments keep the two accesses of a race apart, as by a trip of a loop that
/// holds a barrier.
bool otherArgumentsOrder(const Experiments &experiments, const Explorer &explorer,
                         const Outcome &outcome, const Sighting &race) {
  return race.is<Race>() && std::ranges::any_of(explorer.outcomes(), [&](const Outcome &run) {
           return hasOtherSizes(run.plan, outcome.plan) && experiments.read(run, race).clean();
         });
}

/// With ordinary inputs, and at addresses that no input moves, a fault needs nothing but to be
/// reached.
bool onlyNeedsReaching(const Outcome &outcome, const Sighting &sighting) {
  const symbolic::Scenario &scenario = outcome.plan.scenario;
  return holdsForAnyBlock(sighting) || (sighting.is<Race>() && !sighting.has(kAtAssumedAddress) &&
                                        outcome.plan.purpose == Plan::Purpose::Generic &&
                                        (!scenario.blockAssumed || scenario.blockInferred));
}

/// Whether the fault lies in a loop that has doubled a stride often enough to overflow it.
bool followsOverflow(const Graph &graph, const Outcome &outcome, const Sighting &sighting) {
  constexpr uint32_t kTripsToOverflow = 30;
  const Program &program = graph.program;
  const auto doubles = [&](const Phi &phi) {
    const Instruction *next = graph.source(phi.incoming.back().value);
    return next != nullptr && (next->op == Op::Mul || next->op == Op::Shl) &&
           std::ranges::count(next->operands, Operand::reg(phi.result)) != 0;
  };
  for (uint32_t loop =
           sighting.is<Race>() ? program.blocks[graph.blockOf(sighting.instruction)].loop : kNone;
       loop != kNone; loop = program.loops[loop].parent) {
    if (outcome.result.coverage.trips[loop] >= kTripsToOverflow &&
        std::ranges::any_of(program.blocks[program.loops[loop].header].phis, doubles)) {
      return true;
    }
  }
  return false;
}

NeededValue needed(const Program &program, const Plan &plan, const Input &input) {
  const symbolic::Launch &launch = *plan.scenario.launch;
  bool pointer = false;
  if (input.kind == Input::Kind::Argument) {
    const Type *type = scalarAt(program, input.slot.first, input.slot.second).type;
    pointer = type != nullptr && type->kind == Type::Kind::Pointer;
  } else if (input.kind == Input::Kind::HostUnknown) {
    pointer = std::ranges::any_of(launch.arguments, [&](const symbolic::Argument &argument) {
      return argument.pointer && input.max == 1 && feeds(input, launch, {&argument.value, 1});
    });
  }
  return {input, valueOf(plan, input), pointer};
}

/// The host's unknowns that reach the kernel, given how the host's own choices went.
std::vector<bool> unknownsSeen(const symbolic::Scenario &scenario) {
  const symbolic::Launch &launch = *scenario.launch;
  std::vector<symbolic::ExprId> roots = visibleValues(launch);
  roots.push_back(launch.optInBytes);
  std::erase(roots, symbolic::kNoExpr);
  return unknownsInUse(launch, roots, evaluateAll(launch, scenario.values), true);
}

class Scale {
public:
  Scale(Experiments &experiments, Explorer &explorer, Result witness)
      : experiments_(experiments), explorer_(explorer), first_(witness), witness_(witness),
        inputs_(witness.outcome->inputs) {
    const Plan &plan = witness.outcome->plan;
    const std::vector<bool> inUse = unknownsSeen(plan.scenario);
    std::erase_if(inputs_, [&](const Input &input) {
      // Data that is given by its address goes away with its pointer.
      return (input.kind == Input::Kind::HostUnknown && !inUse[input.slot.first]) ||
             (!plan.given.memory.empty() && needed(experiments.program(), plan, input).pointer);
    });
    leftOutInputs_ = inputs_.size() > kMostInputs;
    // The data last: an argument makes a better condition.
    if (leftOutInputs_) {
      inputs_.erase(inputs_.begin() + kMostInputs - 1, inputs_.end() - 1);
    }
  }

  Weight weigh() {
    if (!explorer_.outcomes().empty() && restsOnOpaqueValue()) {
      return conclude();
    }
    showsAtAnySize_ = showsAtSmallSizes(experiments_, explorer_, witness_);
    if (!showsAtAnySize_) {
      halveCostlyOverrun();
    }
    const std::vector<Input> shrunk = shrinkWitness();
    for (const Input &input : inputs_) {
      if (std::ranges::count(shrunk, input) == 0 &&
          !accept(findCure(experiments_, witness_, input))) {
        return conclude();
      }
    }
    // Cells may be unwritten for all sizes but very large ones, as no other fault is.
    for (const Input &input :
         first_.sighting->is<UninitializedRead>() ? shrunk : std::vector<Input>()) {
      if (!accept(findCure(experiments_, first_, input))) {
        return conclude();
      }
    }
    std::erase_if(inputs_,
                  [&](const Input &input) { return std::ranges::count(shrunk, input) != 0; });
    if (meant_.empty() && !racesAtMostSizes_ && !inputs_.empty()) {
      approachCleanRuns();
    }
    return conclude();
  }

private:
  /// Whether the fault goes when a value that the host analysis could not follow is put back to
  /// what it was in the first run. A search outwards from the witness can miss a lone right value.
  bool restsOnOpaqueValue() {
    const Plan &usual = explorer_.outcomes().front().plan;
    return std::ranges::any_of(inputs_, [&](const Input &input) {
      const Plan &plan = witness_.outcome->plan;
      if (input.kind != Input::Kind::HostUnknown || input.max == 1 ||
          plan.scenario.launch->unknowns[input.slot.first].origin !=
              symbolic::Unknown::Origin::Opaque ||
          valueOf(plan, input) == valueOf(usual, input)) {
        return false;
      }
      const int64_t value = valueOf(usual, input);
      if (!experiments_.test(plan, input, value, *witness_.sighting).clean()) {
        return false;
      }
      std::optional<Cure> cure = findCure(experiments_, witness_, input, value);
      return cure && !isMeant(experiments_, *cure) && !accept(std::move(cure));
    });
  }

  /// Sizes far beyond an array make each trial long, and the budget would go before the bound is
  /// found.
  void halveCostlyOverrun() {
    constexpr uint64_t kCostlyRun = 4'000'000;
    while (witness_.sighting->is<OutOfBounds>() && witness_.outcome->result.steps > kCostlyRun) {
      Plan plan = witness_.outcome->plan;
      for (const Input &input : inputs_) {
        const int64_t value = valueOf(plan, input);
        const std::optional<Plan> next =
            value > kWarpSize ? experiments_.change(plan, input, value / 2) : std::nullopt;
        plan = next && next->scenario.block == plan.scenario.block ? *next : plan;
      }
      if (!hasOtherSizes(plan, witness_.outcome->plan)) {
        return;
      }
      const Result smaller = experiments_.test(plan, *witness_.sighting);
      if (!smaller.faulty()) {
        return;
      }
      witness_ = smaller;
    }
  }

  /// Makes the trials cheaper. Returns the inputs for which the fault shows at a small ragged value
  /// as it does at a large round one.
  std::vector<Input> shrinkWitness() {
    constexpr uint64_t kCostlyRun = 1'500'000;
    std::vector<Input> shrunk;
    for (const Input &input : inputs_) {
      const Outcome &run = *witness_.outcome;
      const int64_t value = valueOf(run.plan, input);
      if (run.result.steps < kCostlyRun || witness_.sighting->has(kAtAssumedAddress) ||
          value <= kSmallSize || value % (kWarpSize / 2) != 0) {
        continue;
      }
      const Result small = experiments_.test(run.plan, input, kSmallSize, *witness_.sighting);
      if (small.faulty() && small.outcome->plan.scenario.block == run.plan.scenario.block) {
        witness_ = small;
        shrunk.push_back(input);
      }
    }
    return shrunk;
  }

  /// Returns false for a value that is not meant, which settles the matter.
  bool accept(std::optional<Cure> cure) {
    if (!cure) {
      return true;
    }
    // So close to nothing, other inputs would cure it by chance.
    if (racesUnlessTiny(*cure)) {
      racesAtMostSizes_ = true;
      return true;
    }
    witness_ = cure->witness;
    if (isMeant(experiments_, *cure)) {
      meant_.push_back(std::move(*cure));
      return true;
    }
    unmeant_ = std::move(cure);
    return false;
  }

  /// No single input removes the fault. If several together do, moves them one by one towards a
  /// clean run until a single one does.
  void approachCleanRuns() {
    const Sighting &fault = *witness_.sighting;
    std::vector<Plan> goals;
    for (const Outcome &run : explorer_.outcomes()) {
      if (goals.size() < 2 && experiments_.read(run, fault).clean()) {
        goals.push_back(run.plan);
      }
    }
    if (const std::optional<Plan> small = explorer_.smallPlan()) {
      goals.push_back(*small);
      // Such sizes fit any array.
      for (const int64_t size : {1, 2}) {
        goals.push_back(*small);
        for (const Input &input : inputs_) {
          goals.back() = experiments_.change(goals.back(), input, size).value_or(goals.back());
        }
      }
    }
    const Result start = witness_;
    for (const Plan &goal : goals) {
      if (approach(goal)) {
        return;
      }
      witness_ = start;
    }
  }

  bool approach(const Plan &goal) {
    for (const Input &input : inputs_) {
      const int64_t value = valueOf(goal, input);
      const Result result =
          value == valueOf(witness_.outcome->plan, input)
              ? Result{}
              : experiments_.test(witness_.outcome->plan, input, value, *witness_.sighting);
      if (result.faulty()) {
        witness_ = result;
      } else if (result.clean()) {
        // The inputs that were moved on the way may be what the fault needs now.
        if (accept(findCure(experiments_, witness_, input, value))) {
          std::ranges::all_of(inputs_, [&](const Input &other) {
            return other == input || accept(findCure(experiments_, witness_, other));
          });
        }
        return true;
      }
    }
    return false;
  }

  Weight conclude() {
    if (unmeant_) {
      relateToOtherInputs(experiments_, *unmeant_);
    } else if (witness_.sighting->key != first_.sighting->key) {
      witness_ = first_; // With smaller values, a race between warps has become one within a warp.
    }
    Weight weight{.observation = observe(*witness_.outcome, witness_.sighting->event)};
    Observation &observation = weight.observation;
    observation.assumed = true;
    const Plan &plan = witness_.outcome->plan;
    const auto need = [&](const Input &input) {
      if (input.kind != Input::Kind::DataScale &&
          std::ranges::count(observation.needs, input, &NeededValue::input) == 0) {
        observation.needs.push_back(needed(experiments_.program(), plan, input));
      }
    };
    const auto leaveUnclear = [&] {
      weight.kind = Weight::Kind::Unclear;
      std::ranges::for_each(inputs_, need);
    };
    if (unmeant_ && !unmeant_->exact) {
      need(unmeant_->condition.subject);
      leaveUnclear();
      return weight;
    }
    if (unmeant_) {
      observation.unmeant = true;
      observation.condition = unmeant_->condition;
      need(unmeant_->condition.subject);
      if (unmeant_->condition.other) {
        need(*unmeant_->condition.other);
      }
      weight.kind = isMereRelation(*unmeant_) ? Weight::Kind::Relation : Weight::Kind::Condition;
      return weight;
    }
    for (const Cure &cure : meant_) {
      need(cure.condition.subject);
    }
    const bool exact = std::ranges::all_of(meant_, &Cure::exact);
    if (meant_.size() == 1 && exact) {
      observation.condition = meant_.front().condition;
      observation.admission = findAdmission(meant_.front());
    }
    // Which sizes are meant is anyone's guess when the block is one.
    const Sighting &fault = *witness_.sighting;
    const bool ofSizes = !fault.is<Race, Divergence, StuckLoop>() || fault.has(kAtAssumedAddress);
    if (plan.scenario.blockInferred && !meant_.empty() && ofSizes && exact &&
        meant_.front().condition.subject.max > 1 &&
        !std::ranges::all_of(meant_, racesOnlyAcrossTrips)) {
      observation.unmeant = true;
      observation.condition = meant_.front().condition;
      weight.kind =
          isMereRelation(meant_.front()) ? Weight::Kind::Relation : Weight::Kind::Condition;
    } else if (plan.scenario.blockInferred && meant_.empty() && needsFittingArguments()) {
      weight.kind = Weight::Kind::Relation;
    } else if ((experiments_.refused() != refusedBefore_ && ofSizes && !showsAtAnySize_) ||
               (meant_.empty() && needsUnexplainedSizes())) {
      leaveUnclear();
    }
    return weight;
  }

  /// Whether arguments that fit the guessed block may avoid a fault that no simple condition does.
  bool needsFittingArguments() {
    const Sighting &fault = *witness_.sighting;
    if (fault.is<UninitializedRead>()) {
      return fault.has(kAtAssumedAddress) || takesBlockAsArgument(experiments_, witness_, inputs_);
    }
    return fault.has(kAtAssumedAddress) &&
           (fault.has(kAtDataIndex) || overlapsOtherStore(fault) || needsUnexplainedSizes());
  }

  /// Some sizes are free of the fault, but no simple condition says which.
  [[nodiscard]] bool needsUnexplainedSizes() const {
    const Sighting &fault = *witness_.sighting;
    const Plan &plan = witness_.outcome->plan;
    const auto isCleanForOtherSizes = [&](const Outcome &run) {
      return hasOtherSizes(run.plan, plan) && experiments_.read(run, fault).clean();
    };
    return plan.given.memory.empty() && !racesAtMostSizes_ &&
           (fault.has(kAtAssumedAddress) || !fault.is<Race, Divergence>()) &&
           ((leftOutInputs_ && !showsAtAnySize_) ||
            std::ranges::any_of(explorer_.outcomes(), isCleanForOtherSizes));
  }

  Experiments &experiments_;
  Explorer &explorer_;
  Result first_;
  Result witness_;
  std::vector<Input> inputs_;
  uint64_t refusedBefore_ = experiments_.refused();
  bool leftOutInputs_ = false;
  bool racesAtMostSizes_ = false;
  bool showsAtAnySize_ = false;
  std::vector<Cure> meant_;
  std::optional<Cure> unmeant_;
};

} // namespace

bool holdsForAnyBlock(const Sighting &sighting) {
  const auto *misaligned = std::get_if<Misaligned>(&sighting.event);
  return sighting.is<WarpAccess, PointerEscape, CollectiveReuse>() ||
         (misaligned != nullptr && misaligned->baseOnly);
}

Observation observe(const Outcome &outcome, const Event &event) {
  return {.event = event,
          .scenario = outcome.plan.scenario,
          .arguments = outcome.result.arguments,
          .data = outcome.result.data};
}

Weight weigh(Experiments &experiments, Explorer &explorer, const Outcome &outcome,
             const Sighting &sighting) {
  const bool fixed = isFixed(experiments.program(), outcome, sighting);
  Weight plain{.observation = observe(outcome, sighting.event)};
  plain.observation.assumed =
      !fixed || otherArgumentsOrder(experiments, explorer, outcome, sighting);
  if (!holdsForAnyBlock(sighting) && otherSideFits(experiments, outcome.plan, sighting)) {
    plain.kind = Weight::Kind::Relation;
    return plain;
  }
  if (!holdsForAnyBlock(sighting) && !sighting.has(kAtAssumedAddress) &&
      otherShapeIsClean(experiments, explorer, outcome.plan, sighting)) {
    // A test such as `threadIdx.x < n` may be what keeps the threads inside, in any block.
    if (sighting.is<OutOfBounds>() && sighting.has(kUnderAssumption)) {
      Weight weight =
          Scale(experiments, explorer, {Result::Kind::Faulty, &outcome, &sighting}).weigh();
      if (weight.observation.unmeant) {
        return weight;
      }
    }
    plain.kind = Weight::Kind::Relation;
    return plain;
  }
  if (fixed || (onlyNeedsReaching(outcome, sighting) &&
                !followsOverflow(experiments.graph(), outcome, sighting))) {
    return plain;
  }
  if (const std::optional<GridTail> tail = findGridTail(experiments, outcome, sighting)) {
    if (tail->ragged) {
      const Outcome &run = *tail->ragged->outcome;
      plain.observation = observe(run, tail->ragged->sighting->event);
      plain.observation.assumed = true;
      plain.observation.needs = {needed(experiments.program(), run.plan, tail->length)};
    } else {
      plain.kind = Weight::Kind::Relation;
    }
    return plain;
  }
  // The size of what is loaded is never meant, unless the source bounds it.
  if (needsLargeLoadedSizes(experiments, outcome, sighting)) {
    plain.observation.unmeant = true;
    plain.observation.condition = {Condition::Kind::AtMost, {.kind = Input::Kind::DataScale}};
    plain.kind =
        outcome.plan.scenario.blockInferred ? Weight::Kind::Relation : Weight::Kind::Condition;
    return plain;
  }
  return Scale(experiments, explorer, {Result::Kind::Faulty, &outcome, &sighting}).weigh();
}

} // namespace smemlint::verdict
