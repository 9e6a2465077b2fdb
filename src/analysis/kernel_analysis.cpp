#include "analysis/kernel_analysis.h"

#include "analysis/stopwatch.h"
#include "smemlint/checks/launches.h"

#include <llvm/ADT/STLExtras.h>

namespace smemlint::analysis {
namespace {

constexpr unsigned kDeepEffort = 8;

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

KernelAnalysis::KernelAnalysis(const Job &job, std::string file, unsigned instances,
                               const checks::Outline *outline)
    : job_(job), file_(std::move(file)), outline_(outline),
      options_{.architecture = job.request.command.architecture,
               .warpAccesses = job.checks.contains("bank-conflict"),
               .proofs = job.proofs,
               .controls = job.checks.contains(checks::kLaunchRule),
               .effort = job.deep ? kDeepEffort : 1,
               .instances = instances} {}

UnitResult KernelAnalysis::analyse(const program::Program &program,
                                   const std::vector<symbolic::Launch> &launches,
                                   KernelReport report) {
  const Job &job = job_;
  UnitResult piece;
  Stopwatch stopwatch;

  const search::Scenarios scenarios =
      search::chooseScenarios(program, launches, overridesFor(job, report.name));
  if (job.describeLaunches) {
    piece.launches = search::describeLaunches(program, launches, scenarios.all);
  }
  stopwatch.lap("scenarios", report.name);

  verdict::Verdict verdict = verdict::judge(program, scenarios, options_, experience_);
  verdict.report.name = std::move(report.name);
  verdict.report.location = std::move(report.location);
  report = std::move(verdict.report);
  stopwatch.lap("verdict", report.name);

  const checks::KernelContext context{
      program, file_, job.request.command.architecture,
      [&](std::string_view rule) { return job.checks.contains(rule); }, outline_};
  piece.report.findings = checks::checkKernel(context, verdict.observations);
  // Some faults, such as static arrays that no block can hold, take no run to see.
  report.proved &= llvm::none_of(piece.report.findings, [](const Finding &finding) {
    return finding.severity == Severity::Error && finding.rule == "capacity-exceeded";
  });
  std::erase_if(piece.report.findings,
                [&](const Finding &finding) { return !job.checks.contains(finding.rule); });
  if (job.checks.contains(checks::kLaunchRule)) {
    llvm::append_range(piece.report.findings, checks::listLaunches(context, verdict.observations));
  }
  stopwatch.lap("checks", report.name);

  report.launches = checks::summarizeLaunches(launches);
  piece.report.kernels.push_back(std::move(report));
  return piece;
}

} // namespace smemlint::analysis
