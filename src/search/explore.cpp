#include "smemlint/search/explore.h"

#include "search/lessons.h"
#include "search/reach.h"
#include "search/runner.h"
#include "search/shapes.h"
#include "smemlint/support/block_text.h"

#include <algorithm>
#include <deque>

namespace smemlint::search {

using symbolic::Scenario;
using Purpose = RunSetup::Purpose;
using Move = Lessons::Move;

namespace {

// Work is bounded by steps, never by the clock, so that results repeat.
// The instances of a template share each budget, down to a floor.
/// Runs that look for unreached code stop here.
constexpr uint64_t kStepsToReach = 300'000'000;
constexpr uint64_t kFewestStepsToReach = 80'000'000;
/// Runs that only vary the inputs stop here.
constexpr uint64_t kStepsToVary = 150'000'000;
constexpr uint64_t kFewestStepsToVary = 3'000'000;
constexpr uint64_t kStepsPerSearch = 100'000;
constexpr unsigned kMostSolvedRuns = 12;
constexpr unsigned kMostAttempts = 4;
constexpr unsigned kMostRandomRuns = 8;
constexpr unsigned kMostUntakenRuns = 3;
constexpr unsigned kMostContraryRuns = 4;
constexpr uint64_t kMostBlocksInCluster = 16;

enum class MoveKind : uint8_t { Turn, Random, Untaken, Flags, Contrary };

Move moveOf(MoveKind kind, uint64_t subject, uint64_t variant = 0) {
  return mix(mix(static_cast<uint64_t>(kind), subject), variant);
}

bool isRunnable(const Scenario &scenario) {
  return scenario.block.volume() - 1 < kMostThreads &&
         scenario.cluster.volume() - 1 < kMostBlocksInCluster;
}

/// Chooses the runs of one launch.
class LaunchExplorer {
public:
  LaunchExplorer(Runner &runner, std::span<const Scenario> scenarios, const ExploreOptions &options)
      : runner_(runner), progress_(runner.progress()), scenarios_(scenarios), options_(options),
        lessons_(*options.lessons) {}

  void runFirstScenario() {
    while (next_ < scenarios_.size() && explored_.empty()) {
      runScenario(scenarios_[next_++]);
    }
  }

  /// Other scenarios come first, since only they can speak against a guessed shape or size.
  void vary() {
    for (; next_ < scenarios_.size(); ++next_) {
      if (addsSomething(scenarios_[next_]) && (mayVary() || hasDoubtfulSighting())) {
        runScenario(scenarios_[next_]);
      }
    }
    if (!explored_.empty() && mayVary()) {
      if (const auto wider = withWiderQuotients(explored_[0].setup, explored_[0].result.path)) {
        run(*wider);
      }
    }
    std::set<Dim3> shapes;
    for (const Explored &from : explored_) {
      RunSetup setup = from.setup;
      if (!from.result.choseData || !shapes.insert(setup.scenario.block).second) {
        continue;
      }
      for (const Policy policy : {Policy::Mixed, Policy::Away, Policy::Alternate}) {
        setup.policy = policy;
        setup.dataScale = policy == Policy::Mixed
                              ? std::optional(setup.scenario.block.volume() / 2 + 1)
                              : std::nullopt;
        if (mayVary() || hasDoubtfulSighting()) {
          run(setup);
        }
      }
      if (from.result.sawTileCount && mayVary()) {
        setup = from.setup;
        setup.manyTiles = true;
        run(setup);
      }
    }
  }

  /// Turns branches, on inputs and on data, that hide code or a loop's second trip.
  void reachFurther() {
    for (; reached_ < explored_.size(); ++reached_) {
      Explored &from = explored_[reached_];
      turnDecisions(from);
      const bool isLast = reached_ + 1 == explored_.size();
      if (from.result.choseData && (from.setup.purpose == Purpose::Generic || isLast)) {
        reachThroughData(from);
      }
    }
  }

  /// What depends on how loops end is out of the solver's sight, but often within luck's.
  void tryRandomInputs() {
    for (unsigned seed = 0;
         seed < kMostRandomRuns && !explored_.empty() &&
         !explored_.front().result.path.inputs.empty() && mayReach() && progress_.inputsHideWork();
         ++seed) {
      const Move move = moveOf(MoveKind::Random, seed);
      if (!lessons_.isPromising(move)) {
        continue;
      }
      Explored next =
          follow(explored_.front(), move,
                 withRandomInputs(explored_.front().setup, explored_.front().result.path, seed));
      if (runner_.lastRunCoveredMore()) {
        explored_.push_back(std::move(next));
        reachFurther();
      }
    }
  }

  /// A fault under a guessed shape says little if the kernel is sound under another: that one is
  /// then the better guess.
  void testOtherShapes() {
    constexpr size_t kMostRepeats = 4;
    std::vector<RunSetup> faulty;
    for (const Outcome &outcome : outcomes_) {
      if (outcome.setup.scenario.blockInferred && !outcome.trapped &&
          faulty.size() < kMostRepeats &&
          std::ranges::any_of(outcome.sightings, speaksAgainstShape)) {
        faulty.push_back(outcome.setup);
      }
    }
    const bool readsUnwritten = std::ranges::all_of(outcomes_, &Outcome::readUnwritten);
    for (const Dim3 &shape :
         faulty.empty() ? std::vector<Dim3>{} : commonShapes(runner_.program())) {
      const auto before = static_cast<ptrdiff_t>(outcomes_.size());
      bool sound = true;
      const bool fits = std::ranges::all_of(faulty, [&](RunSetup setup) {
        setup.scenario.block = shape;
        setup.scenario.assumption = describeBlock(shape);
        setup.purpose = Purpose::Trial;
        RunResult result = run(setup);
        // An overrun that smaller arguments avoid is their fault, not the shape's.
        if (!result.sightings.empty() && std::ranges::all_of(result.sightings, needsSmallRun) &&
            !leavesCellsUnwritten(outcomes_.back())) {
          result = run(withSmallInputs(setup, result.path));
        }
        sound &= std::ranges::none_of(result.sightings, speaksAgainstShape) &&
                 (readsUnwritten || !leavesCellsUnwritten(outcomes_.back()));
        return result.end == RunResult::End::Finished && result.gaps.empty() &&
               std::ranges::none_of(result.sightings, showsMisfit);
      });
      if (fits && sound) {
        outcomes_.erase(outcomes_.begin(), outcomes_.begin() + before);
        return;
      }
      // A shape that merely fits the arrays has its say on the faults, like any other guess.
      if (!fits) {
        outcomes_.resize(before);
      }
      if (!mayReach()) {
        return;
      }
    }
  }

  void testSmallInputs() {
    std::set<Dim3> shapes;
    for (Explored &from : explored_) {
      const Dim3 &shape = from.setup.scenario.block;
      const bool wanted = progress_.hasUnresolvedAccess() ||
                          (mayVary() && std::ranges::all_of(outcomes_, leavesArrays)) ||
                          std::ranges::any_of(outcomes_, [&](const Outcome &outcome) {
                            return outcome.setup.scenario.block == shape &&
                                   std::ranges::any_of(outcome.sightings, needsSmallRun);
                          });
      if (wanted && from.result.end != RunResult::End::Trapped && shapes.insert(shape).second) {
        const RunResult small = run(withSmallInputs(from.setup, from.result.path));
        // Code that handles elements in pairs leaves cells unwritten for odd sizes too.
        if (std::ranges::any_of(small.sightings, [](const Sighting &sighting) {
              return needsSmallRun(sighting) &&
                     std::holds_alternative<UninitializedRead>(sighting.event);
            })) {
          run(withSmallInputs(from.setup, from.result.path, /*even=*/true));
        }
      }
    }
  }

  void conclude(std::vector<Observation> &observations) const {
    for (const Scenario &scenario : scenarios_) {
      const auto run = std::ranges::find(explored_, &scenario, &Explored::origin);
      observations.push_back(
          {Launched{}, scenario,
           run == explored_.end() ? std::vector<ArgumentValue>{} : run->result.arguments,
           scenario.bytesAssumed || scenario.blockInferred});
    }
    std::ranges::move(agreeOn(outcomes_), std::back_inserter(observations));
  }

private:
  /// A run whose path later runs start from.
  struct Explored {
    RunSetup setup;
    RunResult result;
    const Scenario *origin = nullptr;
    std::vector<Move> moves; ///< Those that led to it.
  };

  [[nodiscard]] bool mayReach() const {
    return runner_.steps() < std::max(kStepsToReach / options_.instances, kFewestStepsToReach);
  }
  [[nodiscard]] bool mayVary() const {
    return runner_.steps() < std::max(kStepsToVary / options_.instances, kFewestStepsToVary);
  }

  [[nodiscard]] bool hasDoubtfulSighting() const {
    return runner_.steps() < kStepsToVary &&
           std::ranges::any_of(
               outcomes_,
               [](const Outcome &run) {
                 return run.setup.scenario.blockAssumed
                            ? !run.sightings.empty()
                            : std::ranges::any_of(run.sightings, needsSmallRun);
               });
  }

  /// A run that never looked at its inputs would only repeat itself with others.
  [[nodiscard]] bool addsSomething(const Scenario &scenario) const {
    return std::ranges::none_of(explored_, [&](const Explored &earlier) {
      const Scenario &other = earlier.setup.scenario;
      return (earlier.result.taints & (kAssumed | kChosen)) == 0 && other.block == scenario.block &&
             other.dynamicBytes == scenario.dynamicBytes;
    });
  }

  RunResult run(const RunSetup &setup) {
    RunResult result = runner_.run(setup);
    outcomes_.push_back({setup, result.sightings, result.coverage.instructions, result.arguments,
                         result.end == RunResult::End::Trapped, result.readUnwritten,
                         result.path.terms.droppedRemainder()});
    outcomes_.back().setup.scenario.assumption = describeAssumption(setup.scenario, result.path);
    return result;
  }

  [[nodiscard]] uint64_t keyOfBranch(uint32_t branch) const {
    return keyOf(runner_.program().sites[runner_.program().blocks[branch].exitSite]);
  }

  /// Runs the setup that a move has found.
  Explored follow(const Explored &from, Move move, const RunSetup &setup) {
    Explored next{setup, run(setup), nullptr, from.moves};
    next.moves.push_back(move);
    if (runner_.lastRunCoveredMore() || runner_.lastRunSawMore()) {
      lessons_.notePaid(next.moves);
    }
    return next;
  }

  Reach turn(const RunSetup &setup, Path &path, size_t decision, bool worthSolving) {
    Reach reach = turnDecision(setup, path, decision,
                               worthSolving && mayReach() ? &lessons_.solver : nullptr);
    runner_.charge(kStepsPerSearch + reach.steps);
    return reach;
  }

  void runScenario(const Scenario &scenario) {
    if (!isRunnable(scenario)) {
      return;
    }
    RunSetup setup{.scenario = scenario,
                   .warpAccesses = options_.warpAccesses,
                   .earlier = &progress_.coverage()};
    RunResult result = run(setup);
    // Inputs that the code asserts on are part of what is plausible.
    for (unsigned tries = 0; result.end == RunResult::End::Trapped && tries < kMostSolvedRuns;
         ++tries) {
      const std::vector<Decision> &decisions = result.path.decisions;
      const auto failed = std::ranges::find_if(decisions, &Decision::traps);
      const Reach reach = failed == decisions.end()
                              ? Reach{}
                              : turn(setup, result.path, failed - decisions.begin(), true);
      if (!reach.setup) {
        break;
      }
      setup = *reach.setup;
      setup.purpose = Purpose::Generic;
      result = run(setup);
    }
    explored_.push_back({setup, std::move(result), &scenario});
  }

  void turnDecisions(Explored &from) {
    Path &path = from.result.path;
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
      const Reach reach = turn(from.setup, path, index,
                               progress_.leadsToUnreached(decision.block, !decision.taken));
      progress_.noteAttempt(decision.block, !decision.taken, reach.impossible);
      if (reach.setup && lessons_.isPromising(move)) {
        ++solved_;
        explored_.push_back(follow(from, move, *reach.setup));
      }
    }
  }

  void reachThroughData(Explored &from) {
    const auto wanted = [&] { return mayReach() && progress_.dataHidesWork(); };
    RunSetup setup = from.setup;
    setup.policy = Policy::Untaken;
    for (const auto scale : std::array<std::optional<uint64_t>, 4>{std::nullopt, 1, 5, 0}) {
      setup.dataScale = scale;
      for (unsigned runs = 0; runs < kMostUntakenRuns && wanted(); ++runs) {
        const Move move =
            moveOf(MoveKind::Untaken, scale.value_or(UINT64_MAX), mix(runs, from.moves.empty()));
        if (!lessons_.isPromising(move)) {
          break;
        }
        follow(from, move, setup);
        if (!runner_.lastRunCoveredMore()) {
          break;
        }
      }
    }
    setup = from.setup;
    for (const uint32_t branch : progress_.branchesThatMayEndLoops()) {
      const Move move = moveOf(MoveKind::Contrary, keyOfBranch(branch));
      if (wanted() && contraryRuns_ < kMostContraryRuns && lessons_.isPromising(move)) {
        ++contraryRuns_;
        setup.contraryBranch = branch;
        follow(from, move, setup);
      }
    }
    for (const uint64_t value : {1, 0}) {
      const Move move = moveOf(MoveKind::Flags, value);
      if (const auto flagged = wanted() && lessons_.isPromising(move)
                                   ? withFlagsSetTo(from.setup, from.result.path, value)
                                   : std::nullopt) {
        follow(from, move, *flagged);
      }
    }
  }

  Runner &runner_;
  Progress &progress_;
  std::span<const Scenario> scenarios_;
  ExploreOptions options_;
  Lessons &lessons_;
  size_t next_ = 0;    ///< The first scenario not yet considered.
  size_t reached_ = 0; ///< The first explored run whose branches are not yet considered.
  unsigned solved_ = 0;
  unsigned contraryRuns_ = 0;
  std::map<std::pair<uint32_t, bool>, unsigned> attempts_;
  std::vector<Outcome> outcomes_;
  std::deque<Explored> explored_;
};

} // namespace

Exploration explore(const program::Program &program, const std::vector<Scenario> &scenarios,
                    const ExploreOptions &options) {
  if (program.objects.size() >= UINT16_MAX) {
    return {.gaps = {"it has more variables in memory than can be followed"}};
  }
  options.lessons->beginInstance();
  Runner runner(program, options);
  std::deque<LaunchExplorer> launches;
  for (auto first = scenarios.begin(); first != scenarios.end();) {
    const auto end = std::find_if(first, scenarios.end(), [&](const Scenario &scenario) {
      return scenario.launch != first->launch;
    });
    launches.emplace_back(runner, std::span(first, end), options);
    first = end;
  }
  Exploration exploration;
  if (runner.hasWork()) {
    for (const auto phase :
         {&LaunchExplorer::runFirstScenario, &LaunchExplorer::reachFurther, &LaunchExplorer::vary,
          &LaunchExplorer::reachFurther, &LaunchExplorer::tryRandomInputs,
          &LaunchExplorer::testSmallInputs, &LaunchExplorer::testOtherShapes}) {
      for (LaunchExplorer &launch : launches) {
        (launch.*phase)();
      }
    }
    exploration.gaps = runner.gaps();
  }
  for (const LaunchExplorer &launch : launches) {
    launch.conclude(exploration.observations);
  }
  return exploration;
}

} // namespace smemlint::search
