#include "driver/lint.h"

#include "driver/console.h"
#include "driver/reproducers.h"
#include "smemlint/checks/checks.h"
#include "smemlint/checks/launches.h"
#include "smemlint/report/formats.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace smemlint::driver {
namespace {

std::string absolutePath(const std::string &path) {
  llvm::SmallString<256> absolute(path);
  if (llvm::sys::fs::make_absolute(absolute)) {
    return {};
  }
  llvm::sys::path::remove_dots(absolute, /*remove_dot_dot=*/true);
  return std::string(absolute);
}

llvm::Expected<std::vector<Job>> planJobs(const Options &options) {
  Job common{.request = {.cacheDirectory = defaultCacheDirectory(),
                         .instantiations = options.instantiations},
             .kernelGlobs = options.kernelGlobs,
             .overrides = {{.overrides = {.block = options.block}}},
             .describeLaunches = options.showLaunches};
  if (llvm::Error error = selectChecks(options.checks).moveInto(common.checks)) {
    return error;
  }
  if (common.checks.empty()) {
    return llvm::createStringError("--checks leaves no rule on");
  }
  if (options.reproLaunches) {
    common.checks.emplace(checks::kLaunchRule);
  }
  std::vector<frontend::CompileCommand> commands;
  if (llvm::Error error = frontend::resolveInputs(options.inputs).moveInto(commands)) {
    return error;
  }
  if (llvm::all_of(commands, [](const auto &command) { return command.hostOnly; })) {
    return llvm::createStringError("no CUDA file matched");
  }
  if (llvm::Error error =
          frontend::findToolkit(options.cudaPath).moveInto(common.request.cudaPath)) {
    return error;
  }
  std::vector<Job> jobs(commands.size(), common);
  for (size_t index = 0; index < jobs.size(); ++index) {
    jobs[index].request.command = std::move(commands[index]);
  }
  return jobs;
}

RunOptions runOptions(const Options &options) {
  RunOptions run = options.run;
  run.cacheDirectory = options.noCache ? "" : defaultCacheDirectory();
  return run;
}

Analysis analyseWithProgress(const std::vector<Job> &jobs, RunOptions run) {
  ProgressLine progress;
  run.onProgress = [&](size_t done, size_t total, const std::string &file) {
    progress.show(done, total, file);
  };
  return analyse(jobs, run);
}

std::string render(const Report &report, const Options &options) {
  report::FormatOptions format{.root = absolutePath("."),
                               .colour = wantsColour(options.colour),
                               .version = version(),
                               .complete = shortfall(report, options).empty()};
  if (options.format == "json") {
    return report::toJson(report, format);
  }
  if (options.format == "sarif") {
    format.root = options.sourceRoot.empty() ? format.root : absolutePath(options.sourceRoot);
    for (const checks::Rule &rule : checks::rules()) {
      format.rules.push_back({rule.name, rule.summary, rule.page, rule.enabledByDefault});
    }
    return report::toSarif(report, format);
  }
  return report::toText(report, format);
}

/// A script that asked for a report gets one even if nothing could be analysed.
llvm::Error failBeforeAnalysis(llvm::Error error, const Options &options) {
  const std::string message = llvm::toString(std::move(error));
  if (options.format != "text") {
    llvm::consumeError(print(render({.errors = {{{}, message, /*fatal=*/true}}}, options)));
  }
  return llvm::createStringError(message);
}

} // namespace

llvm::Expected<ExitStatus> lint(const Options &options) {
  llvm::Expected<std::vector<Job>> jobs = planJobs(options);
  if (!jobs) {
    return failBeforeAnalysis(jobs.takeError(), options);
  }
  Analysis analysis = analyseWithProgress(*jobs, runOptions(options));
  Report &report = analysis.report;
  const std::vector<Finding> launches = takeLaunches(report);
  for (const std::string &notice : analysis.notices) {
    say("note", notice);
  }
  // No fix is offered until the patched text has been analysed.
  for (Finding &finding : report.findings) {
    finding.fixes.clear();
  }
  (options.format == "text" ? llvm::outs() : llvm::errs()) << analysis.launches;
  if (llvm::Error error = print(render(report, options))) {
    return error;
  }
  if (!options.reproFolder.empty()) {
    if (llvm::Error error =
            emitReproducers(options.reproFolder, *jobs, report.findings, launches)) {
      return error;
    }
  }
  if (const std::string reason = shortfall(report, options); !reason.empty()) {
    say("incomplete", reason);
  }
  return exitStatus(report, options);
}

} // namespace smemlint::driver
