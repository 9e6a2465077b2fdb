#include "analysis/kernel_analysis.h"

#include "analysis/stopwatch.h"
#include "smemlint/checks/launches.h"
#include "smemlint/search/explore.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace smemlint::analysis {
namespace {

search::Overrides overridesFor(const Job &job, const std::string &name) {
  search::Overrides merged;
  for (const auto &[glob, overrides] : job.overrides) {
    if (!kernelMatches(glob, name)) {
      continue;
    }
    merged.block = overrides.block ? overrides.block : merged.block;
    merged.dynamicBytes = overrides.dynamicBytes ? overrides.dynamicBytes : merged.dynamicBytes;
    for (const auto &[map, bytes] : overrides.boxBytes) {
      merged.boxBytes[map] = bytes;
    }
    for (const auto &[parameter, value] : overrides.arguments) {
      merged.arguments[parameter] = value;
    }
  }
  return merged;
}

} // namespace

struct KernelAnalysis::Shared {
  search::ExploreOptions options;
};

KernelAnalysis::KernelAnalysis(const Job &job, std::string file, unsigned instances)
    : job_(job), file_(std::move(file)),
      shared_(new Shared{{job.checks.contains("bank-conflict"), instances}}) {}

KernelAnalysis::~KernelAnalysis() = default;

UnitResult KernelAnalysis::analyse(const program::Program &program,
                                   const std::vector<symbolic::Launch> &launches,
                                   KernelReport report) {
  const Job &job = job_;
  UnitResult piece;
  Stopwatch stopwatch;

  const std::vector<symbolic::Scenario> scenarios =
      search::chooseScenarios(program, launches, overridesFor(job, report.name));
  if (job.describeLaunches) {
    piece.launches = search::describeLaunches(program, launches, scenarios);
  }
  stopwatch.lap("scenarios", report.name);

  const search::Exploration exploration = search::explore(program, scenarios, shared_->options);
  if (!exploration.gaps.empty()) {
    report.status = KernelStatus::Partial;
    report.reason += (report.reason.empty() ? "" : "; ") + llvm::join(exploration.gaps, "; ");
  }
  stopwatch.lap("engine", report.name);

  const checks::KernelContext context{
      program, file_, job.request.command.architecture,
      [&](std::string_view rule) { return job.checks.contains(rule); }, &job.request.buffers};
  piece.report.findings = checks::checkKernel(context, exploration.observations);
  std::erase_if(piece.report.findings,
                [&](const Finding &finding) { return !job.checks.contains(finding.rule); });
  if (job.checks.contains(checks::kLaunchRule)) {
    llvm::append_range(piece.report.findings,
                       checks::listLaunches(context, exploration.observations));
  }
  stopwatch.lap("checks", report.name);

  piece.report.kernels.push_back(std::move(report));
  return piece;
}

} // namespace smemlint::analysis
