#include "confirm/findings.h"

#include "confirm/experiment.h"
#include "confirm/text.h"

namespace smemlint::confirm {
namespace {

std::vector<LineRange> statementsOf(const Reproducer &reproducer) {
  std::vector<LineRange> ranges;
  ranges.reserve(reproducer.lines.size());
  for (const auto &[path, number] : reproducer.lines) {
    ranges.push_back(statementAt(path, readFile(path), number));
  }
  return ranges;
}

Verdict replay(const Reproducer &reproducer, const Experiment &experiment, const Runner &run) {
  if (experiment.steps.empty()) {
    return {Verdict::Kind::CouldNotRun, "no tool sees this fault; it only changes the result"};
  }
  try {
    return conduct(experiment, statementsOf(reproducer), run);
  } catch (const BuildError &error) {
    if (reproducer.shows == "capacity-exceeded" &&
        contains(error.what(), "uses too much shared data")) {
      return {Verdict::Kind::Confirmed, error.what(), "nvcc"};
    }
    throw;
  }
}

} // namespace

Verdict confirmFinding(const Reproducer &reproducer, const Toolchain &tools,
                       const Options &options) {
  if (reproducer.source.name.empty()) {
    return {Verdict::Kind::CouldNotRun, reproducer.reason};
  }
  Program program(reproducer.source, tools, options);
  const Experiment experiment =
      experimentFor(reproducer.shows, reproducer.source.block.has_value());
  if (!options.compileOnlyFor.empty()) {
    program.build(Build::Optimized);
    for (const Step &step : experiment.steps) {
      if (step.tool == Tool::Monitor && !step.followUp) {
        program.prepare(step.tool, step.build);
      }
    }
    return {Verdict::Kind::Compiled, reproducer.source.name};
  }
  std::optional<Program> fixed;
  return replay(reproducer, experiment, [&](Tool tool, Build build) {
    if (tool == Tool::Fixed && !fixed) {
      Source source = reproducer.source;
      source.flags.emplace_back("-DSMEMLINT_FIXED");
      fixed.emplace(source, tools, options);
    }
    return (tool == Tool::Fixed ? *fixed : program).run(tool, build);
  });
}

} // namespace smemlint::confirm
