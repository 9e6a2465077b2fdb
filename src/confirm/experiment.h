#pragma once

#include "confirm/evidence.h"
#include "confirm/program.h"
#include "confirm/verdict.h"

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

namespace smemlint::confirm {

/// One run, and the symptoms that it is for.
struct Step {
  Tool tool = Tool::None;
  Build build = Build::Optimized;
  std::vector<Symptom::Kind> symptoms;
  /// Runs only if the step before saw the symptom on other lines, or was cut short.
  bool followUp = false;
  /// If set, the monitor's results must also change under this tool, and repeat. That alone is the
  /// evidence of a step with no symptoms.
  std::optional<Tool> contrast;
};

/// Runs to make, in order, until one shows its symptom.
struct Experiment {
  std::vector<Step> steps;
  Placement placement = Placement::EveryAccess;
  bool reproducer = true; ///< The program says when it has finished.
};

/// For a finding of this rule. It has no steps if no tool can see the fault. The rule `launch`
/// stands for a launch with no finding, and takes any symptom on any line. `wrong-result`
/// stands for a finding that comes with its fix. Only a `monitored` program can use the monitor.
Experiment experimentFor(std::string_view rule, bool monitored = false);

using Runner = std::function<Run(Tool, Build)>;

/// Throws Unavailable if no step can be taken.
Verdict conduct(const Experiment &experiment, const std::vector<LineRange> &lines,
                const Runner &run);

} // namespace smemlint::confirm
