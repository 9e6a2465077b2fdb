#include "smemlint/engine/explore.h"

#include "engine/search/consensus.h"
#include "engine/search/progress.h"
#include "engine/search/reach.h"

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <iostream>

namespace smemlint::engine {

namespace {

// Work is bounded by steps, never by the clock, so that results repeat.
constexpr uint64_t kStepsPerRun = 120'000'000;
/// Beyond this, a kernel gets only the first run of each launch.
constexpr uint64_t kStepsPerKernel = 100'000'000;
constexpr uint64_t kStepsPerQuery = 1'000'000;
constexpr unsigned kMostSolvedRuns = 12;
constexpr unsigned kMostUntakenRuns = 3;
constexpr uint64_t kMostThreads = 1024;
constexpr uint64_t kMostBlocksInCluster = 16;

class Explorer {
public:
  Explorer(const kernel::Program &program, const ExploreOptions &options)
      : graph_(program), shapes_(graph_), progress_(graph_, shapes_), options_(options) {}

  void exploreLaunch(std::span<const launch::Scenario> scenarios) {
    outcomes_.clear();
    explored_.clear();
    for (const launch::Scenario &scenario : scenarios) {
      exploration_.observations.push_back(
          {Launched{}, scenario, {}, scenario.bytesAssumed || scenario.blockInferred});
      const size_t launched = exploration_.observations.size() - 1;
      if (isRunnable(scenario) && (outcomes_.empty() || (hasBudget() && addsSomething(scenario)))) {
        exploreScenario(scenario);
        exploration_.observations[launched].arguments = explored_.back().result.arguments;
      }
    }
    if (explored_.empty()) {
      return;
    }
    reachFurther();
    testSmallInputs();
    std::ranges::move(agreeOn(outcomes_), std::back_inserter(exploration_.observations));
  }

  Exploration finish() {
    if (!ranAny_) {
      gaps_.insert("no launch has a block shape that a GPU accepts");
    } else if (!ranToEnd_ && trapRestsOnGuess_) {
      gaps_.insert("every input that was tried fails an assertion");
    }
    exploration_.gaps.assign(gaps_.begin(), gaps_.end());
    std::ranges::move(progress_.gaps(), std::back_inserter(exploration_.gaps));
    return std::move(exploration_);
  }

  /// Whether there is any shared access, barrier or doubtful loop to run.
  bool hasWork() {
    const auto &instructions = graph_.program.instructions;
    return std::ranges::any_of(shapes_.loops, &LoopShape::mayBeStuck) ||
           std::ranges::any_of(instructions,
                               [&](const kernel::Instruction &instruction) {
                                 return graph_.touchesShared(instruction) ||
                                        synchronises(instruction);
                               }) ||
           std::ranges::count(graph_.program.objects, kernel::Space::Shared,
                              &kernel::Object::space) != 0;
  }

private:
  struct Explored {
    RunSetup setup;
    RunResult result;
  };

  static bool isRunnable(const launch::Scenario &scenario) {
    return scenario.block.volume() - 1 < kMostThreads &&
           scenario.cluster.volume() - 1 < kMostBlocksInCluster;
  }

  [[nodiscard]] bool hasBudget() const { return steps_ < kStepsPerKernel; }

  /// A run that never looked at its inputs would only repeat itself with others.
  [[nodiscard]] bool addsSomething(const launch::Scenario &scenario) const {
    return std::ranges::none_of(explored_, [&](const Explored &earlier) {
      const launch::Scenario &other = earlier.setup.scenario;
      return (earlier.result.taints & (kAssumed | kChosen)) == 0 && other.block == scenario.block &&
             other.dynamicBytes == scenario.dynamicBytes;
    });
  }

  RunResult runAt(const RunSetup &setup, Detail detail) {
    std::optional<Slice> &slice = slices_[static_cast<size_t>(detail)];
    if (!slice) {
      slice.emplace(graph_, shapes_, detail);
    }
    RunResult result = runBlock(graph_, shapes_, *slice, setup, kStepsPerRun);
    steps_ += result.steps;
    trace(setup, detail, result);
    return result;
  }

  void trace(const RunSetup &setup, Detail detail, const RunResult &result) const {
    static const bool kWanted = std::getenv("SMEMLINT_TRACE_RUNS") != nullptr;
    if (!kWanted) {
      return;
    }
    const Dim3 &block = setup.scenario.block;
    std::cerr << graph_.program.name << ": block " << block.x << 'x' << block.y << 'x' << block.z
              << " purpose " << static_cast<int>(setup.purpose) << " policy "
              << static_cast<int>(setup.policy) << " detail " << static_cast<int>(detail) << " end "
              << static_cast<int>(result.end) << " steps " << result.steps << " sightings "
              << result.sightings.size() << " arguments";
    for (const ArgumentValue &argument : result.arguments) {
      std::cerr << ' ' << argument.parameter << '=' << argument.bits;
    }
    std::cerr << '\n';
  }

  /// Runs with the least detail, and again with more if that leaves a doubt not yet cleared.
  RunResult run(const RunSetup &setup) {
    RunResult result = runAt(setup, detail_);
    for (Detail level = detail_; result.end != RunResult::End::Trapped;) {
      Detail wanted = level;
      for (const auto &[key, detail] : result.doubts) {
        wanted = clearedDoubts_.contains(key) && detail == Detail::Everything
                     ? wanted
                     : std::max(wanted, detail);
      }
      if (wanted == level) {
        break;
      }
      RunResult detailed = runAt(setup, wanted);
      const bool failed = detailed.end == RunResult::End::OutOfSteps;
      if (failed || std::ranges::none_of(detailed.sightings, [](const Sighting &sighting) {
            return std::holds_alternative<UninitializedRead>(sighting.event);
          })) {
        for (const auto &[key, detail] : result.doubts) {
          clearedDoubts_.insert(key);
        }
      }
      if (failed) {
        gaps_.insert("the step budget ran out while following the values in shared memory");
        break;
      }
      // Stores that may agree will have to be compared in every later run too.
      detail_ = wanted == Detail::StoredValues ? wanted : detail_;
      result = std::move(detailed);
      level = wanted;
    }
    record(setup, result);
    return result;
  }

  void record(const RunSetup &setup, const RunResult &result) {
    const bool trapped = result.end == RunResult::End::Trapped;
    outcomes_.push_back(
        {setup, result.sightings, result.coverage.instructions, result.arguments, trapped});
    coverageGrew_ = progress_.add(result.coverage);
    ranAny_ = true;
    ranToEnd_ |= !trapped;
    trapRestsOnGuess_ |= trapped && (result.taints != 0 || setup.scenario.blockAssumed);
    if (setup.purpose != RunSetup::Purpose::Small) {
      gaps_.insert(result.gaps.begin(), result.gaps.end());
    }
    if (result.end == RunResult::End::OutOfSteps && setup.purpose == RunSetup::Purpose::Generic) {
      gaps_.insert("the step budget ran out");
    }
  }

  void exploreScenario(const launch::Scenario &scenario) {
    RunSetup setup{.scenario = scenario,
                   .warpAccesses = options_.warpAccesses,
                   .earlier = &progress_.coverage()};
    RunResult result = run(setup);
    // Inputs that the code asserts on are part of what is plausible.
    for (unsigned tries = 0; result.end == RunResult::End::Trapped && tries < kMostSolvedRuns;
         ++tries) {
      const std::vector<Decision> &decisions = result.path.decisions;
      const Reach reach =
          decisions.empty() ? Reach{} : turnDecision(setup, result.path, decisions.size() - 1);
      if (!reach.setup) {
        break;
      }
      setup = *reach.setup;
      setup.purpose = RunSetup::Purpose::Generic;
      result = run(setup);
    }
    const bool newShape = std::ranges::none_of(explored_, [&](const Explored &earlier) {
      return earlier.setup.scenario.block == scenario.block;
    });
    if (result.choseData && newShape) {
      varyData(setup);
    }
    explored_.push_back({setup, std::move(result)});
  }

  void varyData(RunSetup setup) {
    for (const Policy policy : {Policy::Mixed, Policy::Away, Policy::Alternate}) {
      setup.policy = policy;
      setup.dataScale = policy == Policy::Mixed ? setup.scenario.block.volume() / 2 + 1 : 0;
      if (hasBudget()) {
        run(setup);
      }
    }
  }

  /// Turns branches, on inputs and on data, that hide code or a loop's second trip.
  void reachFurther() {
    std::set<std::pair<uint32_t, uint32_t>> tried;
    unsigned solved = 0;
    for (size_t next = 0; next < explored_.size(); ++next) {
      Explored &from = explored_[next];
      Path &path = from.result.path;
      for (size_t index = 0;
           index < path.decisions.size() && solved < kMostSolvedRuns && hasBudget(); ++index) {
        const Decision decision = path.decisions[index];
        if (!progress_.isWorthTaking(decision.block, !decision.taken) ||
            !tried.insert({decision.block * 2 + (decision.taken ? 1 : 0), decision.trips}).second) {
          continue;
        }
        steps_ += kStepsPerQuery;
        const Reach reach = turnDecision(from.setup, path, index);
        if (reach.impossible) {
          progress_.markImpossible(decision.block, !decision.taken);
        } else if (reach.setup) {
          ++solved;
          explored_.push_back({*reach.setup, run(*reach.setup)});
        }
      }
      if (from.result.choseData && from.setup.purpose == RunSetup::Purpose::Generic) {
        reachThroughData(from);
      }
    }
    if (explored_.back().result.choseData && explored_.back().setup.purpose != RunSetup::Purpose::Generic) {
      reachThroughData(explored_.back());
    }
  }

  void reachThroughData(Explored &from) {
    const auto wanted = [&] { return hasBudget() && progress_.dataHidesWork(); };
    RunSetup setup = from.setup;
    setup.policy = Policy::Untaken;
    for (const uint64_t scale : {0, 1, 5}) {
      setup.dataScale = scale;
      coverageGrew_ = true;
      for (unsigned runs = 0; runs < kMostUntakenRuns && coverageGrew_ && wanted(); ++runs) {
        run(setup);
      }
    }
    for (const uint64_t value : {1, 0}) {
      if (const auto flagged = wanted() ? withFlagsSetTo(from.setup, from.result.path, value) : std::nullopt) {
        run(*flagged);
      }
    }
  }

  void testSmallInputs() {
    std::set<Dim3> shapes;
    for (Explored &from : explored_) {
      const Dim3 &shape = from.setup.scenario.block;
      const bool wanted = progress_.hasUnresolvedAccess() ||
                          std::ranges::any_of(outcomes_, [&](const Outcome &outcome) {
                            return outcome.setup.scenario.block == shape &&
                                   std::ranges::any_of(outcome.sightings, needsSmallRun);
                          });
      if (wanted && from.result.end != RunResult::End::Trapped && shapes.insert(shape).second) {
        run(withSmallInputs(from.setup, from.result.path));
      }
    }
  }

  Graph graph_;
  LoopShapes shapes_;
  Progress progress_;
  ExploreOptions options_;
  std::array<std::optional<Slice>, 3> slices_;
  Detail detail_ = Detail::Addresses;
  std::set<uint64_t> clearedDoubts_;
  std::vector<Outcome> outcomes_;
  std::deque<Explored> explored_;
  Exploration exploration_;
  std::set<std::string> gaps_;
  uint64_t steps_ = 0;
  bool coverageGrew_ = false;
  bool ranAny_ = false;
  bool ranToEnd_ = false;
  bool trapRestsOnGuess_ = false;
};

} // namespace

Exploration explore(const kernel::Program &program, const std::vector<launch::Scenario> &scenarios,
                    const ExploreOptions &options) {
  if (program.objects.size() >= UINT16_MAX) {
    return {.gaps = {"it has more variables in memory than can be followed"}};
  }
  Explorer explorer(program, options);
  if (!explorer.hasWork()) {
    Exploration exploration;
    for (const launch::Scenario &scenario : scenarios) {
      exploration.observations.push_back({Launched{}, scenario, {}, scenario.bytesAssumed});
    }
    return exploration;
  }
  for (auto first = scenarios.begin(); first != scenarios.end();) {
    const auto end = std::find_if(first, scenarios.end(), [&](const launch::Scenario &scenario) {
      return scenario.launch != first->launch;
    });
    explorer.exploreLaunch({first, end});
    first = end;
  }
  return explorer.finish();
}

} // namespace smemlint::engine
