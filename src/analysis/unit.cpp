#include "analysis/attribution.h"
#include "analysis/batches.h"
#include "analysis/device_linking.h"
#include "analysis/front_ends.h"
#include "analysis/kernel_analysis.h"
#include "analysis/stopwatch.h"
#include "smemlint/checks/checks.h"
#include "smemlint/lower/lower.h"
#include "smemlint/program/targets.h"
#include "smemlint/support/names.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/LLVMContext.h>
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

frontend::ParsedUnit parseUnit(const Job &job, llvm::LLVMContext &context,
                               std::shared_ptr<const checks::Outline> &outline) {
  const std::vector<InputError> &problems = job.request.command.problems;
  if (llvm::any_of(problems, std::mem_fn(&InputError::fatal))) {
    return {.errors = problems};
  }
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
  request.inspect = [&](clang::ASTContext &ast) {
    outline = checks::outlineOf(ast);
    return checks::checkAst(ast);
  };
  Stopwatch stopwatch;
  frontend::ParsedUnit unit = runFrontEnd(request, context);
  linkLibraries(job, unit);
  stopwatch.lap("parse", file);
  std::erase_if(unit.kernels, [&](const frontend::ParsedKernel &parsed) {
    return !wantsKernel(job, parsed.report.name);
  });
  return unit;
}

/// What is known of a unit before any of its kernels is analysed.
UnitResult firstPiece(const Job &job, frontend::ParsedUnit &unit) {
  UnitResult piece{.report = {.findings = wantedFindings(job, std::move(unit.findings)),
                              .errors = std::move(unit.errors)},
                   .notices = std::move(unit.notices),
                   .dependencies = std::move(unit.dependencies),
                   .neighbours = std::move(unit.neighbours),
                   .absentFiles = std::move(unit.absentFiles),
                   .externalCalls = std::move(unit.externalCalls),
                   .openWrappers = std::move(unit.openWrappers),
                   .deviceFunctions = std::move(unit.deviceFunctions),
                   .undefinedFunctions = undefinedFunctions(unit)};
  for (const frontend::ParsedKernel &parsed : unit.kernels) {
    (parsed.symbol.empty() ? piece.report.kernels : piece.pending).push_back(parsed.report);
  }
  return piece;
}

/// Gives a program what the front end knows better than the IR.
void complete(program::Program &program, const frontend::ParsedKernel &parsed) {
  program.name = parsed.report.name;
  program.location = parsed.report.location;
  program.sites.front().frames = {{program.location, program.name}};
  program.clusterDims = parsed.clusterDims ? parsed.clusterDims : program.clusterDims;
  program.templateArguments = parsed.templateArguments;
  llvm::append_range(program.limits, parsed.limits);
}

bool exceedsDefaultCapacity(const program::Program &program,
                            const std::vector<symbolic::Launch> &launches) {
  return program::staticUse(program).bytes > program::kDefaultSharedBytes ||
         llvm::any_of(launches, [](const symbolic::Launch &launch) {
           return launch.optInBytes != symbolic::kNoExpr;
         });
}

UnitResult analyseKernel(const Job &job, const frontend::ParsedKernel &parsed,
                         lower::Lowering &lowering, KernelAnalysis &analysis) {
  Stopwatch stopwatch;
  lower::LoweredKernel lowered = lowering.lower(parsed.symbol);
  stopwatch.lap("lower", parsed.report.name);
  if (!lowered.program) {
    KernelReport report = parsed.report;
    report.status = KernelStatus::Skipped;
    report.reason = std::move(lowered.failure);
    return {.report = {.kernels = {std::move(report)}}};
  }
  program::Program &program = *lowered.program;
  complete(program, parsed);
  attributeToUser(program, job.request);
  UnitResult piece = analysis.analyse(program, parsed.launches, parsed.report);
  if (exceedsDefaultCapacity(program, parsed.launches)) {
    piece.largeKernels.emplace(withoutTemplateArguments(program.name));
  }
  return piece;
}

} // namespace

void analyseUnit(Job job, const SpareCores &spare, const Emit &emit) {
  llvm::LLVMContext context;
  std::shared_ptr<const checks::Outline> outline;
  frontend::ParsedUnit unit = parseUnit(job, context, outline);
  const size_t pilots = movePilotsToFront(unit.kernels);
  emit(firstPiece(job, unit));
  std::erase_if(unit.kernels, [](const auto &parsed) { return parsed.symbol.empty(); });
  if (unit.kernels.empty()) {
    return;
  }
  if (!unit.architecture.empty()) {
    job.request.command.architecture = unit.architecture;
  }
  std::map<SourceLocation, unsigned> instances;
  for (const frontend::ParsedKernel &parsed : unit.kernels) {
    ++instances[parsed.report.location];
  }
  const std::string &file = unit.includer.empty() ? job.request.command.file : unit.includer;
  lower::Lowering lowering(*unit.module, unit.facts);
  std::map<SourceLocation, KernelAnalysis> analyses;
  for (const auto &[location, count] : instances) {
    analyses.try_emplace(location, job, file, count, outline.get());
  }
  const Batch kernels = unit.kernels;
  for (const frontend::ParsedKernel &pilot : kernels.first(pilots)) {
    emit(analyseKernel(job, pilot, lowering, analyses.at(pilot.report.location)));
  }
  const auto analyseBatch = [&](Batch batch, const Emit &emitPiece) {
    KernelAnalysis analysis = analyses.at(batch.front().report.location);
    for (const frontend::ParsedKernel &parsed : batch) {
      emitPiece(analyseKernel(job, parsed, lowering, analysis));
    }
  };
  runBatches(job.request.command.file, splitIntoBatches(kernels.subspan(pilots)), analyseBatch,
             emit, spare);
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
    llvm::append_range(result.report.errors, piece.report.errors);
    result.launches += piece.launches;
    result.largeKernels.insert(piece.largeKernels.begin(), piece.largeKernels.end());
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
