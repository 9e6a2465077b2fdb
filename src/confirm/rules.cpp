#include "confirm/rules.h"

#include "confirm/experiment.h"
#include "confirm/text.h"

#include <algorithm>
#include <climits>

namespace smemlint::confirm {
namespace {

constexpr std::string_view kCapMacro = "SMEMLINT_ITERATION_CAP";
constexpr std::string_view kCapReached = "iteration cap reached";
constexpr unsigned kIterationCap = 100000;
constexpr int kWrongResult = 1; ///< An example's exit status. Higher ones are other failures.
constexpr unsigned kTimedRuns = 3;
constexpr double kLeastSlowdown = 1.5;

Source exampleSource(const RuleExamples &examples, const std::string &name) {
  return {examples.folder,
          name,
          {},
          {"-std=c++17", "-D" + std::string(kCapMacro) + "=" + std::to_string(kIterationCap)}};
}

std::vector<LineRange> flaggedLines(std::string_view source) {
  std::vector<LineRange> flagged;
  unsigned number = 0;
  for (const std::string_view line : splitLines(source)) {
    ++number;
    if (contains(line, "// expect:")) {
      flagged.push_back(statementAt("bad.cu", source, number));
    }
  }
  return flagged;
}

ProcessResult runNatively(Program &program) {
  ProcessResult result = program.run(Tool::None, Build::Optimized).process;
  if (result.timedOut) {
    throw std::runtime_error("an example was stopped at the time limit");
  }
  return result;
}

unsigned long fewestCycles(Program &program) {
  unsigned long fewest = ULONG_MAX;
  for (unsigned run = 0; run < kTimedRuns; ++run) {
    fewest = std::min(fewest, leadingNumber(after(runNatively(program).output, "cycles: ")));
  }
  if (fewest == 0) {
    throw std::runtime_error("an example did not print its cycles");
  }
  return fewest;
}

Verdict confirmedIf(bool seen, const std::string &evidence, const std::string &otherwise) {
  return seen ? Verdict{Verdict::Kind::Confirmed, evidence, "native"}
              : Verdict{Verdict::Kind::NotReproduced, otherwise};
}

Verdict judgeSlowdown(Program &bad, Program &good) {
  const unsigned long slow = fewestCycles(bad);
  const unsigned long fast = fewestCycles(good);
  const std::string cycles = std::to_string(slow) + " cycles against " + std::to_string(fast);
  return confirmedIf(static_cast<double>(slow) >= kLeastSlowdown * static_cast<double>(fast),
                     "slowdown: " + cycles, "no slowdown: " + cycles);
}

Verdict judgeIterationCap(Program &bad) {
  return confirmedIf(contains(runNatively(bad).output, kCapReached),
                     std::string(kCapReached) + " after " + std::to_string(kIterationCap) +
                         " trips",
                     "the loop ended before its cap");
}

Verdict judgeResult(Program &bad) {
  const int status = runNatively(bad).status;
  if (status > kWrongResult) {
    return {Verdict::Kind::CouldNotRun, "bad.cu ended with status " + std::to_string(status)};
  }
  return confirmedIf(status == kWrongResult, "wrong result", "the result is right");
}

/// An example is a whole program, and marks only the line that is reported.
Experiment exampleExperiment(const std::string &rule) {
  Experiment experiment = experimentFor(rule);
  if (rule == "unguarded-size") {
    experiment = experimentFor("dynamic-size-too-small");
  }
  if (rule == "capacity-exceeded") {
    experiment.steps.front().tool = Tool::Memcheck;
  } else if (rule == "pointer-escape") {
    experiment.steps.front() = {
        Tool::Memcheck, Build::Optimized, {Symptom::Kind::OtherFault, Symptom::Kind::OutOfBounds}};
  }
  if (experiment.placement == Placement::EveryAccess) {
    experiment.placement = Placement::SomeAccess;
  }
  experiment.reproducer = false;
  return experiment;
}

Runner runnerOf(Program &program) {
  return [&program](Tool tool, Build build) { return program.run(tool, build); };
}

/// Why good.cu is no control for bad.cu, if it is not.
std::optional<Verdict> objectionTo(Program &good, Experiment experiment) {
  const ProcessResult native = runNatively(good);
  if (!native.succeeded() || contains(native.output, kCapReached)) {
    return Verdict{Verdict::Kind::NotReproduced, "good.cu fails its own check"};
  }
  experiment.placement = Placement::Anywhere;
  const Verdict verdict = conduct(experiment, {}, runnerOf(good));
  if (verdict.kind == Verdict::Kind::NotReproduced) {
    return std::nullopt;
  }
  const bool symptom = verdict.kind == Verdict::Kind::Confirmed;
  return Verdict{symptom ? Verdict::Kind::NotReproduced : verdict.kind,
                 "good.cu: " + verdict.detail};
}

} // namespace

Verdict confirmRule(const RuleExamples &examples, const Toolchain &tools, const Options &options) {
  const std::string badText = readFile(examples.folder + "/bad.cu");
  Program bad(exampleSource(examples, "bad.cu"), tools, options);
  Program good(exampleSource(examples, "good.cu"), tools, options);
  if (!options.compileOnlyFor.empty()) {
    bad.build(Build::Optimized);
    good.build(Build::Optimized);
    return {Verdict::Kind::Compiled, "bad.cu, good.cu"};
  }
  if (examples.rule == "stuck-loop" && !contains(badText, kCapMacro)) {
    return {Verdict::Kind::CouldNotRun, "bad.cu is not bounded by " + std::string(kCapMacro)};
  }
  const Experiment experiment = exampleExperiment(examples.rule);
  if (const std::optional<Verdict> objection = objectionTo(good, experiment)) {
    return *objection;
  }
  if (examples.rule == "stuck-loop") {
    return judgeIterationCap(bad);
  }
  if (examples.rule == "bank-conflict") {
    return judgeSlowdown(bad, good);
  }
  if (experiment.steps.empty()) {
    return judgeResult(bad);
  }
  Verdict verdict = conduct(experiment, flaggedLines(badText), runnerOf(bad));
  if (verdict.kind == Verdict::Kind::Confirmed && !runNatively(bad).succeeded()) {
    verdict.detail += "; fails natively";
  }
  return verdict;
}

} // namespace smemlint::confirm
