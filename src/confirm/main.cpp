#include "confirm/findings.h"
#include "confirm/output.h"
#include "confirm/rules.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <iostream>
#include <thread>

namespace smemlint::confirm {
namespace {

constexpr int kNotDone = 2;

/// Gives every result its verdict, `jobs` at a time. A failure costs only its own.
void judgeAll(std::vector<Result> &results, unsigned jobs,
              const std::function<Verdict(size_t)> &judge) {
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t index = next++; index < results.size(); index = next++) {
      try {
        results[index].verdict = judge(index);
      } catch (const std::runtime_error &error) {
        results[index].verdict = {Verdict::Kind::CouldNotRun, error.what()};
      }
    }
  };
  std::vector<std::jthread> workers(std::min<size_t>(jobs, results.size()));
  std::ranges::generate(workers, [&] { return std::jthread(work); });
  workers.clear();
  throwIfInterrupted();
}

/// Prints the results, and returns the exit status: 1 if one is of the `failing` kind.
int conclude(const std::vector<Result> &results, const Toolchain &tools, const Options &options,
             Verdict::Kind failing) {
  std::cout << (options.json ? formatJson(results, tools) : formatTable(results, tools));
  if (!std::cout.flush()) {
    throw std::runtime_error("cannot write to standard output");
  }
  const auto any = [&](Verdict::Kind kind) {
    return std::ranges::any_of(results, [&](const Result &r) { return r.verdict.kind == kind; });
  };
  return any(Verdict::Kind::CouldNotRun) ? kNotDone : static_cast<int>(any(failing));
}

int confirmRules(const Options &options) {
  const std::vector<RuleExamples> rules = findExamples(options);
  const Toolchain tools = findToolchain(options);
  std::vector<Result> results(rules.size());
  std::ranges::transform(rules, results.begin(),
                         [](const RuleExamples &examples) { return Result{{examples.rule}}; });
  judgeAll(results, options.jobs, [&](size_t i) { return confirmRule(rules[i], tools, options); });
  return conclude(results, tools, options, Verdict::Kind::NotReproduced);
}

int confirmFindings(const Options &options) {
  const std::vector<Reproducer> reproducers = readManifest(options.folder);
  std::ranges::for_each(options.reports, checkReport);
  const Toolchain tools = findToolchain(options);
  std::vector<Result> results(reproducers.size());
  std::ranges::transform(reproducers, results.begin(),
                         [](const Reproducer &reproducer) { return Result{reproducer.subject}; });
  judgeAll(results, options.jobs,
           [&](size_t i) { return confirmFinding(reproducers[i], tools, options); });
  const int status = conclude(results, tools, options, Verdict::Kind::Confirmed);
  for (const std::string &report : options.reports) {
    annotateReport(report, results, tools);
  }
  return status;
}

int run(const Options &options) {
  switch (options.command) {
  case Options::Command::Findings:
    return confirmFindings(options);
  case Options::Command::Rules:
    return confirmRules(options);
  case Options::Command::Help:
    std::cout << usage();
    break;
  case Options::Command::Version:
    std::cout << "smemlint-confirm " SMEMLINT_VERSION "\n";
    break;
  }
  return 0;
}

} // namespace
} // namespace smemlint::confirm

int main(int argc, char **argv) {
  using namespace smemlint::confirm;
  catchInterrupts();
  try {
    return run(parseOptions({argv + 1, argv + argc}));
  } catch (const std::exception &error) {
    std::cerr << "smemlint-confirm: error: " << error.what() << '\n';
    return kNotDone;
  }
}
