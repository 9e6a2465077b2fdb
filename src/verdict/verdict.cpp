#include "smemlint/verdict/verdict.h"

#include "smemlint/verdict/excuses.h"
#include "verdict/launch_case.h"

#include <algorithm>

namespace smemlint::verdict {
namespace {

/// Beyond this, the launches that remain are not run.
constexpr uint64_t kStepsForLaunches = 1'000'000'000;

LaunchSource sourceOf(const symbolic::Scenario &scenario) {
  return scenario.launch->stated               ? LaunchSource::Stated
         : scenario.launch->location.line == 0 ? LaunchSource::Inferred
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
      launch.proved = (launch.proved || !hasWork) && !launch.hasProvableFault();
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
      if (hasWork && !launch.proved) {
        status_.addRuns(launch.explorer);
      }
      if (unproved_.empty() && !launch.proved) {
        unproved_ = launch.hasProvableFault() ? "it has a fault" : launch.unproved;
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
      if (runner_.steps() / options_.effort > kStepsForLaunches) {
        status_.addGap({"launch", launch.launch().location,
                        "the budget ran out before the launch at line " +
                            std::to_string(launch.launch().location.line) +
                            "; --effort=deep raises it"});
        continue;
      }
      launch.explorer.runFirstScenario();
      launch.proved =
          launch.firstRunIsExact() && !launch.explorer.scenarios().front().blockInferred;
      if (!launch.proved) {
        open.push_back(&launch);
      }
    }
    for (const auto step : {&Explorer::reachFurther, &Explorer::varyScenarios, &Explorer::varyData,
                            &Explorer::reachFurther, &Explorer::tryRandomInputs,
                            &Explorer::trySmallInputs, &Explorer::improveGuessedShape}) {
      for (LaunchCase *launch : open) {
        (launch->explorer.*step)();
      }
    }
    for (LaunchCase *launch : open) {
      launch->proved = launch->firstRunIsExact();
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
