#include "confirm/experiment.h"

#include "confirm/text.h"

#include <algorithm>

namespace smemlint::confirm {
namespace {

using Kind = Symptom::Kind;
using Steps = std::vector<Step>;

Steps raceSteps() {
  return {{Tool::Racecheck, Build::Optimized, {Kind::Race}},
          {Tool::Hazards, Build::Optimized, {Kind::Race}, true},
          {Tool::Hazards, Build::Debug, {Kind::Race}}};
}

Steps accessSteps(const std::vector<Kind> &symptoms) {
  return {{Tool::Memcheck, Build::Optimized, symptoms}, {Tool::Memcheck, Build::Debug, symptoms}};
}

Steps barrierSteps() { return {{Tool::Synccheck, Build::Optimized, {Kind::Barrier}}}; }

/// A debug build also loads the values that are thrown away, so it proves nothing by itself.
Steps initializationSteps() {
  return {{Tool::Initcheck, Build::Optimized, {Kind::Uninitialized}},
          {Tool::Initcheck, Build::Debug, {Kind::Uninitialized}, true}};
}

Steps nativeSteps(const std::vector<Kind> &symptoms) {
  return {{Tool::None, Build::Optimized, symptoms}};
}

Steps everyStep() {
  Steps all;
  for (const Steps &steps : {accessSteps({Kind::OutOfBounds, Kind::Misaligned}), barrierSteps(),
                             raceSteps(), initializationSteps()}) {
    all.insert(all.end(), steps.begin(), steps.end());
  }
  all.insert(all.begin(), nativeSteps({Kind::LaunchRefused, Kind::EscapedPointer}).front());
  return all;
}

/// Why a run that showed no symptom does not count as clean; empty if it does.
std::string troubleIn(const ProcessResult &result, const RunLog &log, const Step &step,
                      bool reproducer) {
  if (result.timedOut) {
    return "stopped at the time limit";
  }
  for (const Symptom &symptom : log.symptoms) {
    if (symptom.kind != Kind::Race && symptom.kind != Kind::Uninitialized &&
        symptom.kind != Kind::EscapedPointer) {
      return "the run ended early: " + describe(symptom);
    }
  }
  if (!log.trouble.empty()) {
    return log.trouble;
  }
  if ((step.tool != Tool::None && !log.sanitizerFinished) ||
      (reproducer && !log.reproducerFinished)) {
    const std::string_view output = trim(result.output);
    return "the run ended early with status " + std::to_string(result.status) +
           (output.empty() ? "" : ": " + std::string(splitLines(output).back()));
  }
  return {};
}

} // namespace

Experiment experimentFor(std::string_view rule) {
  if (rule.ends_with("-race") || rule == "missing-atomic" || rule == "cub-storage-reuse") {
    return {raceSteps()};
  }
  if (rule == "out-of-bounds" || rule == "array-argument") {
    return {accessSteps({Kind::OutOfBounds})};
  }
  if (rule == "misaligned-access") {
    return {accessSteps({Kind::Misaligned})};
  }
  if (rule == "divergent-barrier") {
    return {barrierSteps()};
  }
  if (rule == "uninitialized-read") {
    return {initializationSteps()};
  }
  // These are faults of the launch, and show at whichever access comes first.
  if (rule == "missing-dynamic-size" || rule == "dynamic-size-too-small") {
    return {accessSteps({Kind::OutOfBounds}), Placement::Anywhere};
  }
  if (rule == "capacity-exceeded") {
    return {nativeSteps({Kind::LaunchRefused}), Placement::Anywhere};
  }
  if (rule == "pointer-escape") {
    return {nativeSteps({Kind::EscapedPointer}), Placement::Anywhere};
  }
  if (rule == "launch") {
    return {everyStep(), Placement::Anywhere};
  }
  return {};
}

Verdict conduct(const Experiment &experiment, const std::vector<LineRange> &lines,
                const Runner &run) {
  std::string trouble;
  std::string elsewhere;
  bool needsFollowUp = false;
  for (const Step &step : experiment.steps) {
    if (step.followUp && !needsFollowUp) {
      continue;
    }
    const ProcessResult result = run(step.tool, step.build);
    const RunLog log = parseRunLog(result.output);
    const std::string source = describe(step.tool, step.build) + ": ";
    // racecheck sums up only once a kernel ends, but lists single hazards as it goes.
    needsFollowUp = result.timedOut && step.tool == Tool::Racecheck;
    for (const Symptom &symptom : log.symptoms) {
      if (std::ranges::count(step.symptoms, symptom.kind) == 0) {
        continue;
      }
      if (const auto evidence = evidenceFrom(symptom, lines, experiment.placement)) {
        return {Verdict::Kind::Confirmed, source + *evidence};
      }
      needsFollowUp = true;
      if (elsewhere.empty()) {
        elsewhere = "only on other lines: " + source + describe(symptom);
      }
    }
    const std::string problem = troubleIn(result, log, step, experiment.reproducer);
    if (trouble.empty() && !problem.empty()) {
      trouble = source + problem;
    }
    if (result.timedOut && !needsFollowUp) {
      break;
    }
  }
  if (!trouble.empty()) {
    return {Verdict::Kind::CouldNotRun, trouble};
  }
  return {Verdict::Kind::NotReproduced, elsewhere.empty() ? "no symptom" : elsewhere};
}

} // namespace smemlint::confirm
