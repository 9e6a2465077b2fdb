#include "smemlint/verdict/verdict.h"

#include "smemlint/verdict/excuses.h"
#include "verdict/obstacles.h"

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

/// What the instances of a template may spend on studies, together, once one has no proof.
constexpr uint64_t kStepsForStudies = 30'000'000;
/// So few are all studied.
constexpr unsigned kFewInstances = 8;
constexpr uint64_t kStepsPerResource = 40;

LaunchSource sourceOf(const symbolic::Scenario &scenario) {
  return scenario.launch->stated                                         ? LaunchSource::Stated
         : scenario.launch->location.line == 0 || scenario.blockInferred ? LaunchSource::Inferred
                                                                         : LaunchSource::Seen;
}

class Judge {
public:
  Judge(const Program &program, const Scenarios &scenarios, const Options &options,
        Experience &experience)
      : options_(options), siblings_(experience.siblings),
        runner_(program,
                {[this](const Sighting &sighting) { return passesOver(sighting); },
                 options.warpAccesses, options.effort, options.instances, &experience.lessons}),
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

  [[nodiscard]] bool mayScreen() const {
    return screensSomeInstances() && runner_.hasWork() &&
           siblings_.admitScreening(runner_.graph, kStepsForStudies / options_.instances);
  }

  /// Searches, proves and weighs each fault.
  Verdict study() {
    if (runner_.hasWork()) {
      explore();
    }
    Verdict verdict = conclude();
    if (screensSomeInstances()) {
      siblings_.addStudy(runner_.graph, runner_.allSteps() + kStepsPerResource * resources_,
                         verdict.report);
      for (const LaunchCase &launch : cases_) {
        launch.noteFates(siblings_);
      }
    }
    return verdict;
  }

  /// Only searches. Gives nothing if that shows more, or checks less, than the other instances did.
  std::optional<Verdict> screen() {
    screening_ = true;
    const bool partialAnyway = siblings_.anyIsPartial();
    const std::vector<LaunchCase *> open = runFirstScenarios();
    take(open, {&Explorer::reachFurther, &Explorer::varyScenarios, &Explorer::varyData});
    if (!partialAnyway && options_.proofs && !runner_.progress.obstacles().empty()) {
      std::deque<Proof> models;
      for (LaunchCase *launch : open) {
        if (!launch->explorer.outcomes().empty()) {
          models.emplace_back(runner_, *launch, options_.architecture, solverBudget()).makeModel();
        }
      }
      reachTheRest(models);
    }
    if (!partialAnyway) {
      take(open, {&Explorer::reachFurther, &Explorer::tryRandomInputs, &Explorer::trySmallInputs,
                  &Explorer::finishShortenedLoops});
    }
    if (std::ranges::any_of(cases_, &LaunchCase::showsFault)) {
      return std::nullopt;
    }
    for (LaunchCase *launch : open) {
      launch->unproved = "no proof was tried, as another instance has none; --effort=deep tries";
      status_.addRemark({"screened", runner_.program().location,
                         "it ran on sample inputs alone, after other instances had used up the "
                         "template's budget; --effort=deep studies each"});
    }
    Verdict verdict = conclude();
    return partialAnyway || verdict.report.status == KernelStatus::Checked
               ? std::optional(std::move(verdict))
               : std::nullopt;
  }

private:
  [[nodiscard]] bool screensSomeInstances() const {
    return options_.instances > kFewInstances && options_.effort == 1 && !options_.controls &&
           !proverAlone_;
  }

  bool passesOver(const Sighting &sighting) {
    const Program &program = runner_.program();
    if (!excuseFor(program, sighting).empty()) {
      return true;
    }
    using enum Siblings::Fate;
    const Siblings::Fate fate =
        screening_ && !holdsForAnyBlock(sighting) ? siblings_.fateOf(program, sighting) : Unseen;
    if (fate != Reported && (fate != Unexplained || !siblings_.anyIsPartial())) {
      return false;
    }
    status_.addRepeat(sighting, fate == Reported);
    unproved_ = "it shows a fault that another instance shows too";
    return true;
  }

  Verdict conclude() {
    const bool hasWork = runner_.hasWork();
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
        status_.addRuns(launch.explorer, runner_.progress);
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

  /// Returns the launches for which that is no proof.
  std::vector<LaunchCase *> runFirstScenarios() {
    std::vector<LaunchCase *> open;
    for (LaunchCase &launch : cases_) {
      if (repeatsCostlyRun(launch) || (screening_ && isAnotherSample(launch))) {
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
    return open;
  }

  void take(std::span<LaunchCase *const> launches,
            std::initializer_list<void (Explorer::*)()> steps,
            const std::function<bool(const LaunchCase &)> &wanted = nullptr) const {
    for (const auto step : steps) {
      for (LaunchCase *launch : launches) {
        if (!proverAlone_ && (!wanted || wanted(*launch))) {
          (launch->explorer.*step)();
        }
      }
    }
  }

  void explore() {
    const std::vector<LaunchCase *> open = runFirstScenarios();
    const auto sample = [&](const auto &wanted) {
      take(open,
           {&Explorer::reachFurther, &Explorer::varyScenarios, &Explorer::varyData,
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
    take(open, {&Explorer::varyScenarios}, [](const LaunchCase &launch) { return launch.proved; });
    if (options_.proofs) {
      reachTheRest(proofs);
    }
    for (const Proof &proof : proofs) {
      resources_ += proof.spent();
    }
  }

  /// Whether the budget for samples is spent, and a launch that has run has all that this one
  /// fixes.
  [[nodiscard]] bool isAnotherSample(const LaunchCase &launch) const {
    return !launch.explorer.mayVary() && std::ranges::any_of(cases_, [&](const LaunchCase &other) {
      return other.wasRun &&
             fixTheSame(other.explorer.scenarios().front(), launch.explorer.scenarios().front());
    });
  }

  bool repeatsCostlyRun(const LaunchCase &launch) {
    return std::ranges::any_of(cases_, [&](const LaunchCase &other) {
      const std::deque<Outcome> &runs = other.explorer.outcomes();
      return !runs.empty() && runs.front().result.steps / options_.effort >= kStepsForRepeats &&
             runner_.runsAlike(other.explorer.scenarios().front(),
                               launch.explorer.scenarios().front());
    });
  }

  [[nodiscard]] uint64_t solverBudget() const {
    return runner_.options.shareOf(kResources, kFewestResources);
  }

  void attemptProof(LaunchCase &launch, std::deque<Proof> &proofs) {
    const uint64_t budget = solverBudget();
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

  void reachTheRest(std::deque<Proof> &proofs) {
    const auto needsModel = [](const LaunchCase &launch) { return !launch.firstRunIsExact(); };
    const bool coverAllLaunches = std::ssize(proofs) == std::ranges::count_if(cases_, needsModel);
    settleObstacles(runner_, proofs, coverAllLaunches);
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
  Siblings &siblings_;
  /// For testing the prover: no run stands in for it, or overrules it.
  const bool proverAlone_ = std::getenv("SMEMLINT_NO_SEARCH") != nullptr;
  Runner runner_;
  Experiments experiments_;
  Status status_;
  std::deque<LaunchCase> cases_;
  std::string unproved_;
  uint64_t resources_ = 0;
  bool screening_ = false;
};

} // namespace

Verdict judge(const Program &program, const Scenarios &scenarios, const Options &options,
              Experience &experience) {
  if (program.objects.size() >= UINT16_MAX) {
    Status status(program);
    status.addGap(
        {"objects", program.location, "it has more variables in memory than can be followed"});
    Verdict verdict;
    status.fill(verdict.report);
    return verdict;
  }
  experience.lessons.beginInstance();
  std::optional<Judge> judge(std::in_place, program, scenarios, options, experience);
  if (judge->mayScreen()) {
    if (std::optional<Verdict> verdict = judge->screen()) {
      return std::move(*verdict);
    }
    judge.emplace(program, scenarios, options, experience);
  }
  return judge->study();
}

} // namespace smemlint::verdict
