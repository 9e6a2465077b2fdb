#include "smemlint/search/explore.h"

#include "search/reach.h"
#include "smemlint/program/targets.h"
#include "smemlint/search/amends.h"

#include <algorithm>
#include <utility>

namespace smemlint::search {

using symbolic::Scenario;
using Purpose = Plan::Purpose;

namespace {

// Work is bounded by steps, never by the clock, so that results repeat.
// The instances of a template share each budget, down to a floor.
/// Runs that look for unreached code stop here.
constexpr uint64_t kStepsToReach = 300'000'000;
constexpr uint64_t kFewestStepsToReach = 80'000'000;
constexpr unsigned kFloorsToReach = 12;
/// Runs that only vary the inputs stop here.
constexpr uint64_t kStepsToVary = 150'000'000;
constexpr uint64_t kFewestStepsToVary = 3'000'000;
constexpr uint64_t kStepsPerSearch = 100'000;
constexpr uint64_t kCostlyRun = 10'000'000;
constexpr unsigned kMostSolvedRuns = 12;
constexpr unsigned kMostAttempts = 4;
constexpr unsigned kMostRandomRuns = 8;
constexpr unsigned kMostUntakenRuns = 3;
constexpr unsigned kMostContraryRuns = 4;
constexpr uint64_t kMostBlocksInCluster = 16;

enum class MoveKind : uint8_t { Turn, Random, Untaken, Flags, Contrary, Patient, FewerBlocks };

Lessons::Move moveOf(MoveKind kind, uint64_t subject, uint64_t variant = 0) {
  return mix(mix(static_cast<uint64_t>(kind), subject), variant);
}

bool isRunnable(const Scenario &scenario) {
  return scenario.block.volume() - 1 < kMostThreads &&
         scenario.cluster.volume() - 1 < kMostBlocksInCluster;
}

Reach turn(Runner &runner, const Plan &plan, Path &path, size_t decision, bool worthSolving) {
  Reach reach = turnDecision(plan, path, decision, worthSolving);
  runner.charge(kStepsPerSearch + reach.steps);
  return reach;
}

bool leavesArrays(const Outcome &run) {
  return std::ranges::any_of(run.result.coverage.instructions,
                             [](uint8_t state) { return (state & kDropped) != 0; });
}

/// The warps of a `wgmma` move together, and pipelines count on a warp that waits at an mbarrier
/// to look before two more phases have passed.
bool warpsCanRunApart(const Program &program) {
  return std::ranges::none_of(program.instructions, [](const Instruction &instruction) {
    return instruction.op == Op::AsyncRead || instruction.op == Op::MBarrierTest;
  });
}

} // namespace

bool Explorer::mayReach() const {
  return runner_.steps() <
         runner_.options.shareOf(kStepsToReach, kFewestStepsToReach, kFloorsToReach);
}

bool Explorer::mayVary() const {
  return runner_.steps() < runner_.options.shareOf(kStepsToVary, kFewestStepsToVary);
}

bool Explorer::isPromising(Move move) {
  const bool promising = runner_.options.effort > 1 || lessons_.isPromising(move);
  skippedMoves_ |= !promising;
  return promising;
}

Explorer::Explored Explorer::keep(Outcome outcome) {
  Explored explored{outcome.plan,
                    std::exchange(outcome.result.path, {}),
                    {},
                    outcome.result.taints,
                    outcome.choseData,
                    outcome.sawTileCount,
                    outcome.result.end != RunResult::End::OutOfSteps};
  outcomes_.push_back(std::move(outcome));
  return explored;
}

const Outcome &Explorer::add(const Plan &plan) {
  keep(runner_.run(plan, Runner::Doubts::Settle));
  return outcomes_.back();
}

/// Runs the plan that a move has found.
Explorer::Explored Explorer::follow(const Explored &from, Move move, const Plan &plan) {
  Explored next = run(plan);
  next.moves = from.moves;
  next.moves.push_back(move);
  if (runner_.lastRunCoveredMore() || runner_.lastRunSawMore()) {
    lessons_.notePaid(next.moves);
  }
  return next;
}

void Explorer::runScenario(const Scenario &scenario) {
  if (!isRunnable(scenario)) {
    return;
  }
  Plan plan{scenario};
  if (scenario.blockInferred) {
    guessedShape_ = plan.scenario.block = guessedShape_.value_or(scenario.block);
  }
  const std::optional<Plan> lighter = onLargestDevice(plan, runner_.mostThreads());
  const bool startsLight = lighter && runner_.ranOutOfSteps();
  plan = startsLight ? *lighter : plan;
  Outcome outcome = runner_.run(plan);
  if (lighter && !startsLight && outcome.result.end == RunResult::End::OutOfSteps &&
      outcome.result.sightings.empty()) {
    outcome = runner_.run(plan = *lighter);
  }
  // Inputs that the code asserts on are part of what is plausible.
  for (unsigned tries = 0; outcome.trapped() && tries < kMostSolvedRuns; ++tries) {
    Path &path = outcome.result.path;
    const auto failed = std::ranges::find_if(path.decisions, &Decision::traps);
    const Reach reach =
        failed == path.decisions.end()
            ? Reach{}
            : turn(runner_, plan, path, failed - path.decisions.begin(), mayReach());
    if (!reach.plan) {
      break;
    }
    plan = *reach.plan;
    plan.purpose = Purpose::Generic;
    outcome = runner_.run(plan);
  }
  if (outcome.trapped()) {
    guessedShape_.reset();
  }
  explored_.push_back(keep(std::move(outcome)));
}

void Explorer::runFirstScenario() {
  while (next_ < scenarios_.size() && (explored_.empty() || outcomes_.back().trapped())) {
    runScenario(scenarios_[next_++]);
  }
  if (!outcomes_.empty() && !outcomes_.back().trapped()) {
    outcomes_.erase(outcomes_.begin(), outcomes_.end() - 1);
    explored_.erase(explored_.begin(), explored_.end() - 1);
  }
}

/// A run that never looked at its inputs would only repeat itself with others.
bool Explorer::addsSomething(const Scenario &scenario) const {
  return std::ranges::none_of(explored_, [&](const Explored &earlier) {
    const Scenario &other = earlier.plan.scenario;
    const bool sameBlock = scenario.blockInferred || other.block == scenario.block;
    return (earlier.taints & (kAssumed | kChosen)) == 0 && sameBlock &&
           other.dynamicBytes == scenario.dynamicBytes;
  });
}

void Explorer::varyScenarios() {
  for (; next_ < scenarios_.size(); ++next_) {
    if (addsSomething(scenarios_[next_]) && mayVary()) {
      runScenario(scenarios_[next_]);
    }
  }
  if (!explored_.empty() && mayVary()) {
    if (const auto wider = withWiderQuotients(explored_[0].plan, explored_[0].path)) {
      run(*wider);
    }
  }
  const Move move = moveOf(MoveKind::FewerBlocks, 0);
  if (!explored_.empty() && explored_[0].finished && progress_.lacksSecondTrip() &&
      isPromising(move)) {
    if (const auto fewer = withFewerBlocks(explored_[0].plan, runner_.mostThreads())) {
      follow(explored_[0], move, *fewer);
    }
  }
}

void Explorer::varyData() {
  std::set<Dim3> shapes;
  for (const Explored &from : explored_) {
    if (!from.finished || !shapes.insert(from.plan.scenario.block).second) {
      continue;
    }
    const auto vary = [&](bool wanted, const auto &change) {
      if (Plan plan = from.plan; wanted && mayVary()) {
        change(plan);
        run(plan);
      }
    };
    vary(from.choseData, [](Plan &plan) {
      plan.policy = Policy::Mixed;
      plan.dataScale = plan.scenario.block.volume() / 2 + 1;
    });
    for (const Policy policy : {Policy::Away, Policy::Alternate}) {
      vary(from.choseData, [&](Plan &plan) { plan.policy = policy; });
    }
    vary(from.choseData && from.sawTileCount, [](Plan &plan) { plan.manyTiles = true; });
    vary((from.taints & kOrder) != 0 && warpsCanRunApart(runner_.program()),
         [](Plan &plan) { plan.warpsApart = true; });
    vary(std::ranges::any_of(progress_.coverage().blocks,
                             [](uint8_t state) { return (state & kOnPlacement) != 0; }),
         [](Plan &plan) { plan.misaligned = true; });
  }
}

std::optional<Plan> Explorer::smallPlan(uint64_t size) {
  if (explored_.empty()) {
    return std::nullopt;
  }
  return withSmallInputs(explored_.front().plan, explored_.front().path, size);
}

void Explorer::trySmallInputs() {
  const auto tookShortcut = [](const Outcome &run) {
    return std::ranges::any_of(run.result.shortcuts, [](const Shortcut &shortcut) {
      return shortensLoop(shortcut) || shortcut.kind == Shortcut::Kind::OutOfSteps;
    });
  };
  if (!outcomes_.empty() && !outcomes_.front().inputs.empty() &&
      (mayReach() || outcomes_.size() == 1 || !explored_.front().finished) &&
      (progress_.hasUnresolvedAccess() || std::ranges::all_of(outcomes_, leavesArrays) ||
       std::ranges::all_of(outcomes_, tookShortcut))) {
    Explored small = run(*smallPlan());
    // It is the only run that has come to the end, so the search goes on from there.
    if (outcomes_.front().result.end == RunResult::End::OutOfSteps) {
      reached_ = explored_.size();
      explored_.push_back(std::move(small));
      reachFurther();
    }
  }
}

void Explorer::finishShortenedLoops() {
  const auto hasUnfinishedLoop = [&] {
    return std::ranges::any_of(outcomes_, [&](const Outcome &run) {
      return std::ranges::any_of(run.result.shortcuts, [&](const Shortcut &shortcut) {
        return shortensLoop(shortcut) && !isMadeUpFor(runner_.program(), shortcut, outcomes_);
      });
    });
  };
  const Move move = moveOf(MoveKind::Patient, 0);
  if (explored_.empty() || outcomes_.front().inputs.empty() || !hasUnfinishedLoop() ||
      runner_.ranOutOfSteps() || !isPromising(move)) {
    return;
  }
  // One row, query or batch, which is a little longer than the block.
  Plan plan = withSmallInputs(explored_.front().plan, explored_.front().path, 1);
  plan.dataScale = plan.scenario.block.volume() + 1;
  plan.dataTrips = 2;
  plan.patient = true;
  run(plan);
  if (!hasUnfinishedLoop()) {
    lessons_.notePaid({&move, 1});
  }
}

void Explorer::reachFurther() {
  for (; reached_ < explored_.size(); ++reached_) {
    Explored &from = explored_[reached_];
    if (!from.finished && !from.path.inputs.empty()) {
      continue;
    }
    turnDecisions(from);
    const bool isLast = reached_ + 1 == explored_.size();
    if (from.choseData && (from.plan.purpose == Purpose::Generic || isLast)) {
      reachThroughData(from);
    }
  }
}

void Explorer::tryRandomInputs() {
  for (unsigned seed = 0;
       seed < kMostRandomRuns && !explored_.empty() && explored_.front().finished &&
       !explored_.front().path.inputs.empty() && mayReach() && !progress_.obstacles().empty();
       ++seed) {
    const Move move = moveOf(MoveKind::Random, seed);
    if (!isPromising(move)) {
      continue;
    }
    Explored next = follow(explored_.front(), move,
                           withRandomInputs(explored_.front().plan, explored_.front().path, seed));
    if (runner_.lastRunCoveredMore()) {
      explored_.push_back(std::move(next));
      reachFurther();
    }
  }
}

uint64_t Explorer::keyOfBranch(uint32_t branch) const {
  return keyOf(runner_.program().sites[runner_.program().blocks[branch].exitSite]);
}

void Explorer::turnDecisions(Explored &from) {
  Path &path = from.path;
  for (size_t index = 0; index < path.decisions.size() && solved_ < kMostSolvedRuns && mayReach();
       ++index) {
    const Decision decision = path.decisions[index];
    if (!progress_.isWorthTaking(decision.block, !decision.taken) ||
        ++attempts_[{decision.block, decision.taken}] > kMostAttempts) {
      continue;
    }
    const Move move = moveOf(MoveKind::Turn, keyOfBranch(decision.block),
                             mix(decision.taken, attempts_[{decision.block, decision.taken}]));
    // A second trip that no simple value brings about is rarely possible.
    const Reach reach =
        turn(runner_, from.plan, path, index,
             mayReach() && progress_.leadsToUnreached(decision.block, !decision.taken));
    progress_.noteAttempt(decision.block, !decision.taken, reach.impossible);
    if (reach.plan && isPromising(move)) {
      ++solved_;
      explored_.push_back(follow(from, move, *reach.plan));
    }
  }
}

void Explorer::reachThroughData(Explored &from) {
  const auto wanted = [&] { return mayReach() && progress_.dataHidesWork(); };
  Plan plan = from.plan;
  plan.policy = Policy::Untaken;
  for (const auto scale :
       std::array<std::optional<uint64_t>, 5>{std::nullopt, 1, 5, 0, plan.argumentScale() + 5}) {
    // Where runs are costly, one other size that brings nothing speaks for the rest.
    if (scale.value_or(1) != 1 && outcomes_.back().result.steps > kCostlyRun &&
        !runner_.lastRunCoveredMore()) {
      break;
    }
    plan.dataScale = scale;
    for (unsigned runs = 0; runs < kMostUntakenRuns && wanted(); ++runs) {
      const Move move =
          moveOf(MoveKind::Untaken, scale.value_or(UINT64_MAX), mix(runs, from.moves.empty()));
      if (!isPromising(move)) {
        break;
      }
      follow(from, move, plan);
      if (!runner_.lastRunCoveredMore()) {
        break;
      }
    }
  }
  plan = from.plan;
  for (const uint32_t branch : progress_.branchesThatMayEndLoops()) {
    const Move move = moveOf(MoveKind::Contrary, keyOfBranch(branch));
    if (wanted() && contraryRuns_ < kMostContraryRuns && isPromising(move)) {
      ++contraryRuns_;
      plan.contraryBranch = branch;
      follow(from, move, plan);
    }
  }
  for (const uint64_t value : {1, 0}) {
    const Move move = moveOf(MoveKind::Flags, value);
    if (const auto flagged = wanted() && isPromising(move)
                                 ? withFlagsSetTo(from.plan, from.path, value)
                                 : std::nullopt) {
      follow(from, move, *flagged);
    }
  }
}

} // namespace smemlint::search
