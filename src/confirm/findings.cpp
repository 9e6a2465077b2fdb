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

Verdict replay(const Reproducer &reproducer, Program &program) {
  const std::string &rule = reproducer.subject.rule;
  const Experiment experiment = experimentFor(rule);
  if (experiment.steps.empty()) {
    return {Verdict::Kind::CouldNotRun, "no tool sees this fault; it only changes the result"};
  }
  try {
    return conduct(experiment, statementsOf(reproducer),
                   [&](Tool tool, Build build) { return program.run(tool, build); });
  } catch (const BuildError &error) {
    if (rule == "capacity-exceeded" && contains(error.what(), "uses too much shared data")) {
      return {Verdict::Kind::Confirmed, error.what()};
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
  if (!options.compileOnlyFor.empty()) {
    program.build(Build::Optimized);
    return {Verdict::Kind::Compiled, reproducer.source.name};
  }
  return replay(reproducer, program);
}

} // namespace smemlint::confirm
