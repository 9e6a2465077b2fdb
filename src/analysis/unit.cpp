#include "analysis/unit_result.h"
#include "smemlint/checks/checks.h"
#include "smemlint/checks/launches.h"
#include "smemlint/engine/explore.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Format.h>

#include <chrono>
#include <cstdlib>
#include <utility>

namespace smemlint::driver {
namespace {

constexpr uint64_t kMaxFileMiB = 64;

/// Prints the time of each step if SMEMLINT_TIMING is set.
class Stopwatch {
public:
  void lap(const char *step, const std::string &subject) {
    const auto now = std::chrono::steady_clock::now();
    if (enabled_) {
      const std::chrono::duration<double, std::milli> elapsed = now - start_;
      llvm::errs() << llvm::format("timing: %9.1f ms %-9s %s\n", elapsed.count(), step,
                                   subject.c_str());
    }
    start_ = now;
  }

private:
  bool enabled_ = std::getenv("SMEMLINT_TIMING") != nullptr;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

bool wantsKernel(const Job &job, const std::string &name) {
  return job.kernelGlobs.empty() || llvm::any_of(job.kernelGlobs, [&](const std::string &glob) {
           return kernelMatches(glob, name);
         });
}

launch::Overrides overridesFor(const Job &job, const std::string &name) {
  launch::Overrides merged;
  for (const auto &[glob, overrides] : job.overrides) {
    if (!kernelMatches(glob, name)) {
      continue;
    }
    merged.block = overrides.block ? overrides.block : merged.block;
    merged.dynamicBytes = overrides.dynamicBytes ? overrides.dynamicBytes : merged.dynamicBytes;
    for (const auto &[parameter, value] : overrides.arguments) {
      merged.arguments[parameter] = value;
    }
  }
  return merged;
}

std::vector<Finding> wantedFindings(const Job &job, std::vector<Finding> findings) {
  std::erase_if(findings, [&](const Finding &finding) {
    return !job.checks.contains(finding.rule) || !wantsKernel(job, finding.kernel);
  });
  return findings;
}

UnitResult analyseKernel(const Job &job, const std::string &file,
                         const frontend::ParsedKernel &parsed,
                         const engine::ExploreOptions &options) {
  const kernel::Program &program = *parsed.program;
  KernelReport report = parsed.report;
  UnitResult piece;
  Stopwatch stopwatch;

  const std::vector<launch::Scenario> scenarios =
      launch::chooseScenarios(program, parsed.launches, overridesFor(job, report.name));
  if (job.describeLaunches) {
    piece.launches = launch::describeLaunches(program, parsed.launches, scenarios);
  }
  stopwatch.lap("scenarios", report.name);

  const engine::Exploration exploration = engine::explore(program, scenarios, options);
  if (!exploration.gaps.empty()) {
    report.status = KernelStatus::Partial;
    report.reason += (report.reason.empty() ? "" : "; ") + llvm::join(exploration.gaps, "; ");
  }
  stopwatch.lap("engine", report.name);

  const checks::KernelContext context{
      program, file, job.request.command.architecture,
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

frontend::ParsedUnit parseUnit(const Job &job) {
  const std::string &file = job.request.command.file;
  uint64_t bytes = 0;
  if (!llvm::sys::fs::file_size(file, bytes) && bytes > kMaxFileMiB << 20U) {
    return {
        .errors = {{{file},
                    "the file is larger than the limit of " + std::to_string(kMaxFileMiB) + " MiB",
                    /*fatal=*/true}}};
  }
  frontend::ParseRequest request = job.request;
  if (!job.kernelGlobs.empty()) {
    request.wantsKernel = [&](const std::string &name) { return wantsKernel(job, name); };
  }
  Stopwatch stopwatch;
  frontend::ParsedUnit unit = frontend::parse(request);
  stopwatch.lap("parse", file);
  std::erase_if(unit.kernels, [&](const frontend::ParsedKernel &parsed) {
    return !wantsKernel(job, parsed.report.name);
  });
  return unit;
}

} // namespace

void analyseUnit(const Job &job, const std::function<void(const UnitResult &)> &emit) {
  frontend::ParsedUnit unit = parseUnit(job);
  std::map<SourceLocation, unsigned> instances;
  for (const frontend::ParsedKernel &parsed : unit.kernels) {
    ++instances[parsed.report.location];
  }
  UnitResult first{.report = {.findings = wantedFindings(job, std::move(unit.findings)),
                              .errors = std::move(unit.errors)},
                   .notices = std::move(unit.notices),
                   .dependencies = std::move(unit.dependencies),
                   .neighbours = std::move(unit.neighbours),
                   .absentFiles = std::move(unit.absentFiles),
                   .externalCalls = std::move(unit.externalCalls),
                   .openWrappers = std::move(unit.openWrappers)};
  for (const frontend::ParsedKernel &parsed : unit.kernels) {
    (parsed.program ? first.pending : first.report.kernels).push_back(parsed.report);
  }
  emit(first);
  const std::string &file = unit.includer.empty() ? job.request.command.file : unit.includer;
  engine::ExploreOptions options;
  SourceLocation pattern;
  for (frontend::ParsedKernel &parsed : unit.kernels) {
    // The instances of a template are adjacent.
    if (std::exchange(pattern, parsed.report.location) != parsed.report.location) {
      options = {job.checks.contains("bank-conflict"), instances[pattern]};
    }
    if (parsed.program) {
      emit(analyseKernel(job, file, parsed, options));
      parsed.program.reset();
    }
  }
}

UnitResult assemble(const Job &job, std::vector<UnitResult> pieces, const std::string &failure) {
  if (pieces.empty()) {
    return {.report = {.errors = {{{job.request.command.file},
                                   "the analysis " + failure + " while parsing this file",
                                   /*fatal=*/true}}}};
  }
  UnitResult result = std::move(pieces.front());
  for (const UnitResult &piece : llvm::drop_begin(pieces)) {
    llvm::append_range(result.report.findings, piece.report.findings);
    llvm::append_range(result.report.kernels, piece.report.kernels);
    result.launches += piece.launches;
  }
  const size_t analysed = pieces.size() - 1;
  if (analysed < result.pending.size()) {
    const std::string cause =
        "the analysis " + failure + " in kernel '" + result.pending[analysed].name + "'";
    result.report.errors.push_back({{job.request.command.file}, cause, /*fatal=*/true});
    for (const KernelReport &lost : llvm::drop_begin(result.pending, analysed)) {
      result.report.kernels.push_back({lost.name, lost.location, KernelStatus::Skipped, cause});
    }
  }
  result.pending.clear();
  return result;
}

} // namespace smemlint::driver
