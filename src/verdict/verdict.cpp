#include "smemlint/verdict/verdict.h"

#include "smemlint/verdict/excuses.h"
#include "verdict/dead_code.h"
#include "verdict/proof.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace smemlint::verdict {
namespace {

/// Beyond this, the launches that remain are not run.
constexpr uint64_t kStepsForLaunches = 1'000'000'000;
/// A run that costs more is not repeated for another launch.
constexpr uint64_t kStepsForRepeats = 30'000'000;

/// The solver's, for all launches. The instances of a template share them, down to a floor.
constexpr uint64_t kResources = 3'000'000;
constexpr uint64_t kFewestResources = 300'000;
constexpr size_t kMostObstacles = 8;

LaunchSource sourceOf(const symbolic::Scenario &scenario) {
  return scenario.launch->stated                                         ? LaunchSource::Stated
         : scenario.launch->location.line == 0 || scenario.blockInferred ? LaunchSource::Inferred
                                                                         : LaunchSource::Seen;
}

class Judge {
public:
  Judge(const Program &program, const Scenarios &scenarios, const Options &options)
      : options_(options),
        runner_(
            program,
            {[&program](const Sighting &sighting) { return !excuseFor(program, sighting).empty(); },
             options.warpAccesses, options.effort, options.instances, options.lessons}),
        experiments_(runner_, options.architecture), status_(program) {
    for (auto first = scenarios.all.begin(); first != scenarios.all.end();) {
      const auto end =
          std::find_if(first, scenarios.all.end(), [&](const symbolic::Scenario &other) {
            return other.launch != first->launch;
          });
      cases_.emplace_back(runner_, experiments_, std::span(first, end));
      first = end;
    }
    for (const std::vector<Limit> *limits : {&program.limits, &scenarios.limits}) {
      for (const Limit &limit : *limits) {
        status_.addGap(limit);
        unproved_ = limit.message;
      }
    }
  }

  Verdict judge() {
    options_.lessons->beginInstance();
    const bool hasWork = runner_.hasWork();
    if (hasWork) {
      explore();
    }
    Verdict verdict;
    KernelReport &report = verdict.report;
    report.usesShared = usesShared(runner_.graph);
    for (LaunchCase &launch : cases_) {
      launch.weighNewRuns();
      launch.proved = (launch.proved || !hasWork) &&
                      (proverAlone_ || (!launch.hasProvableFault() && !launch.hasUnclearFault()));
      if (options_.controls) {
        launch.findControl();
      }
      launch.conclude(verdict.observations, status_);
      report.launch =
          std::max(report.launch, std::optional(sourceOf(launch.explorer.scenarios().front())));
    }
    report.proved =
        unproved_.empty() && !cases_.empty() && std::ranges::all_of(cases_, &LaunchCase::proved);
    if (report.proved) {
      report.conditions = conditions();
      return verdict;
    }
    for (const LaunchCase &launch : cases_) {
      if (launch.wasRun && !launch.proved) {
        status_.addRuns(launch.explorer);
      }
      if (unproved_.empty() && !launch.proved) {
        unproved_ = launch.hasUnclearFault()    ? "some inputs show a fault"
                    : launch.hasProvableFault() ? "it has a fault"
                                                : launch.unproved;
      }
    }
    status_.addUnreached(runner_);
    status_.fill(report);
    report.unproved = unproved_;
    report.conditions = conditions();
    return verdict;
  }

private:
  void explore() {
    std::vector<LaunchCase *> open;
    for (LaunchCase &launch : cases_) {
      if (repeatsCostlyRun(launch)) {
        status_.addRemark({"alike-launch", launch.launch().location,
                           "the launch at line " + std::to_string(launch.launch().location.line) +
                               " was not run again with the sample inputs of another"});
        launch.unproved = "the budget for runs ran out; --effort=deep raises it";
        continue;
      }
      if (runner_.steps() / options_.effort > kStepsForLaunches) {
        status_.addGap({"launch", launch.launch().location,
                        "the budget ran out before the launch at line " +
                            std::to_string(launch.launch().location.line) +
                            "; --effort=deep raises it"});
        continue;
      }
      launch.explorer.runFirstScenario();
      launch.wasRun = true;
      launch.proved = !proverAlone_ && launch.firstRunIsExact() &&
                      !launch.explorer.scenarios().front().blockInferred;
      if (!launch.proved) {
        open.push_back(&launch);
      }
    }
    const auto take = [&](std::initializer_list<void (Explorer::*)()> steps, const auto &wanted) {
      for (const auto step : steps) {
        for (LaunchCase *launch : open) {
          if (!proverAlone_ && wanted(*launch)) {
            (launch->explorer.*step)();
          }
        }
      }
    };
    const auto sample = [&](const auto &wanted) {
      take({&Explorer::reachFurther, &Explorer::varyScenarios, &Explorer::varyData,
            &Explorer::reachFurther, &Explorer::tryRandomInputs, &Explorer::trySmallInputs,
            &Explorer::improveGuessedShape, &Explorer::finishShortenedLoops},
           wanted);
    };
    // A proof is for one shape, so a guessed one is settled first.
    const auto isGuessed = [](const LaunchCase &launch) {
      return launch.explorer.scenarios().front().blockInferred;
    };
    sample(isGuessed);
    std::deque<Proof> proofs;
    for (LaunchCase *launch : open) {
      launch->weighNewRuns();
      launch->proved = !proverAlone_ && launch->firstRunIsExact();
      if (!launch->proved) {
        attemptProof(*launch, proofs);
      }
    }
    sample([&](const LaunchCase &launch) { return !launch.proved && !isGuessed(launch); });
    // What is not proved, such as reads of unwritten cells, may still need other inputs.
    take({&Explorer::varyScenarios}, [](const LaunchCase &launch) { return launch.proved; });
    if (options_.proofs) {
      const auto needsModel = [](const LaunchCase &launch) { return !launch.firstRunIsExact(); };
      reachTheRest(proofs, std::ssize(proofs) == std::ranges::count_if(cases_, needsModel));
    }
  }

  bool repeatsCostlyRun(const LaunchCase &launch) {
    return std::ranges::any_of(cases_, [&](const LaunchCase &other) {
      const std::deque<Outcome> &runs = other.explorer.outcomes();
      return !runs.empty() && runs.front().result.steps / options_.effort >= kStepsForRepeats &&
             runner_.runsAlike(other.explorer.scenarios().front(),
                               launch.explorer.scenarios().front());
    });
  }

  void attemptProof(LaunchCase &launch, std::deque<Proof> &proofs) {
    const uint64_t budget = runner_.options.shareOf(kResources, kFewestResources);
    uint64_t spent = 0;
    for (const Proof &proof : proofs) {
      spent += proof.spent();
    }
    if (!options_.proofs) {
      launch.unproved = "no proof was tried";
    } else if (launch.explorer.outcomes().empty() || spent >= budget) {
      launch.unproved = "the solver's budget ran out; --effort=deep raises it";
    } else {
      Proof &proof = proofs.emplace_back(runner_, launch, options_.architecture, budget - spent);
      proof.attempt();
      proof.probeUnwritten();
    }
  }

  /// Code is unreachable only if the model of every launch says so, or one that stands for all.
  void reachTheRest(std::deque<Proof> &proofs, bool coverAllLaunches) {
    std::set<std::pair<uint32_t, bool>> tried;
    DeadCode dead(runner_);
    for (bool again = true; std::exchange(again, false);) {
      for (const auto &obstacle : runner_.progress.obstacles()) {
        const auto [branch, side] = obstacle;
        if (tried.size() == kMostObstacles * options_.effort ||
            !runner_.progress.leadsToUnreached(branch, side) || !tried.insert(obstacle).second) {
          continue;
        }
        again = true;
        std::set<uint32_t> blocks;
        for (const uint32_t id : runner_.progress.unreachedBehind(branch, side)) {
          blocks.insert(runner_.graph.blockOf(id));
        }
        const bool impossible = std::ranges::all_of(blocks, [&](uint32_t block) {
          return std::ranges::all_of(proofs,
                                     [&](Proof &proof) { return proof.refuteOrReach(block); });
        });
        if (impossible && (coverAllLaunches || std::ranges::all_of(blocks, [&](uint32_t block) {
                             return dead.holds(block);
                           }))) {
          runner_.progress.refute(branch, side);
        }
      }
    }
  }

  [[nodiscard]] std::vector<std::string> conditions() const {
    std::vector<std::string> texts;
    const auto add = [&](std::string text) {
      if (std::ranges::count(texts, text) == 0) {
        texts.push_back(std::move(text));
      }
    };
    for (const LaunchCase &launch : cases_) {
      const std::deque<Outcome> &runs = launch.explorer.outcomes();
      if (launch.proved && !runs.empty() && runs.front().plan.scenario.blockInferred) {
        add(spell(symbolic::Condition{.kind = symbolic::Condition::Kind::Block,
                                      .block = runs.front().plan.scenario.block}));
      }
      for (const symbolic::Condition &condition : launch.conditions()) {
        add(spell(condition));
      }
      std::ranges::for_each(launch.assumptions, add);
    }
    return texts;
  }

  const Options &options_;
  /// For testing the prover: no run stands in for it, or overrules it.
  const bool proverAlone_ = std::getenv("SMEMLINT_NO_SEARCH") != nullptr;
  Runner runner_;
  Experiments experiments_;
  Status status_;
  std::deque<LaunchCase> cases_;
  std::string unproved_;
};

} // namespace

Verdict judge(const Program &program, const Scenarios &scenarios, const Options &options) {
  if (program.objects.size() >= UINT16_MAX) {
    Status status(program);
    status.addGap(
        {"objects", program.location, "it has more variables in memory than can be followed"});
    Verdict verdict;
    status.fill(verdict.report);
    return verdict;
  }
  return Judge(program, scenarios, options).judge();
}

} // namespace smemlint::verdict
