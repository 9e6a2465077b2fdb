#include "analysis/kernel_analysis.h"
#include "analysis/stopwatch.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

#include <utility>

namespace smemlint::analysis {
namespace {

constexpr uint64_t kMaxFileMiB = 64;

bool wantsKernel(const Job &job, const std::string &name) {
  return job.kernelGlobs.empty() || llvm::any_of(job.kernelGlobs, [&](const std::string &glob) {
           return kernelMatches(glob, name);
         });
}

std::vector<Finding> wantedFindings(const Job &job, std::vector<Finding> findings) {
  std::erase_if(findings, [&](const Finding &finding) {
    return !job.checks.contains(finding.rule) || !wantsKernel(job, finding.kernel);
  });
  return findings;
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
  std::optional<KernelAnalysis> analysis;
  SourceLocation pattern;
  for (frontend::ParsedKernel &parsed : unit.kernels) {
    // The instances of a template are adjacent.
    if (std::exchange(pattern, parsed.report.location) != parsed.report.location || !analysis) {
      analysis.emplace(job, file, instances[pattern]);
    }
    if (parsed.program) {
      emit(analysis->analyse(*parsed.program, parsed.launches, parsed.report));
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

} // namespace smemlint::analysis
