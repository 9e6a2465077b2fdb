#include "confirm/experiment.h"

#include <algorithm>

namespace smemlint::confirm {
namespace {

using Kind = Symptom::Kind;
using Steps = std::vector<Step>;

Steps raceSteps() {
  return {{Tool::Racecheck, Build::Optimized, {Kind::Race}},
          {Tool::Hazards, Build::Optimized, {Kind::Race}, true},
          {Tool::Monitor, Build::Optimized, {Kind::Race}},
          {Tool::Monitor, Build::Debug, {Kind::Race}, true},
          {Tool::Hazards, Build::Debug, {Kind::Race}}};
}

Steps accessSteps(const std::vector<Kind> &symptoms) {
  return {{Tool::Memcheck, Build::Optimized, symptoms},
          {Tool::Monitor, Build::Optimized, symptoms},
          {Tool::Memcheck, Build::Debug, symptoms},
          {Tool::Monitor, Build::Debug, symptoms}};
}

/// Only a debug build tells a `return` from the end of the kernel.
Steps barrierSteps() {
  return {{Tool::Synccheck, Build::Optimized, {Kind::Barrier}},
          {Tool::Monitor, Build::Debug, {Kind::Barrier}}};
}

/// To load a value and throw it away is no fault, so where the monitor can tell, the results must
/// depend on it. A debug build loads more such values, and only serves to find their lines.
Steps initializationSteps() {
  return {{Tool::Initcheck, Build::Optimized, {Kind::Uninitialized}, false, Tool::Zeroed},
          {Tool::Initcheck, Build::Debug, {Kind::Uninitialized}, true, Tool::Zeroed},
          {Tool::Monitor, Build::Optimized, {Kind::Uninitialized}, false, Tool::Zeroed},
          {Tool::Monitor, Build::Debug, {Kind::Uninitialized}, true, Tool::Zeroed}};
}

Steps aliasSteps() { return {{Tool::Monitor, Build::Optimized, {}, false, Tool::Separated}}; }

Steps nativeSteps(const std::vector<Kind> &symptoms) {
  return {{Tool::None, Build::Optimized, symptoms}};
}

Steps everyStep() {
  Steps all = nativeSteps({Kind::LaunchRefused, Kind::EscapedPointer});
  for (const Steps &steps : {accessSteps({Kind::OutOfBounds, Kind::Misaligned}), barrierSteps(),
                             raceSteps(), initializationSteps(), aliasSteps()}) {
    all.insert(all.end(), steps.begin(), steps.end());
  }
  return all;
}

Experiment fullExperimentFor(std::string_view rule) {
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
  if (rule == "extern-alias") {
    return {aliasSteps()};
  }
  if (rule == "wrong-result") {
    return {{{Tool::Monitor, Build::Optimized, {}, false, Tool::Fixed}}};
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

} // namespace

Experiment experimentFor(std::string_view rule, bool monitored) {
  Experiment experiment = fullExperimentFor(rule);
  if (!monitored) {
    std::erase_if(experiment.steps, [](const Step &step) { return step.tool == Tool::Monitor; });
    for (Step &step : experiment.steps) {
      step.contrast.reset();
    }
  }
  return experiment;
}

} // namespace smemlint::confirm
