#include "driver/lint.h"

#include "driver/console.h"
#include "driver/gate.h"
#include "driver/plan.h"
#include "driver/reproducers.h"
#include "smemlint/checks/checks.h"
#include "smemlint/report/formats.h"
#include "smemlint/workflow/ci_formats.h"
#include "smemlint/workflow/files.h"

namespace smemlint::driver {
namespace {

/// `shortfall` says why the job was not done, if it was not.
std::string render(const Report &report, const std::string &shortfall, const Options &options) {
  report::FormatOptions format{.root = absolutePath("."),
                               .colour = options.output.empty() ? wantsColour(options.colour)
                                                                : options.colour == "always",
                               .explainUnproved = options.requireProof,
                               .version = version(),
                               .shortfall = shortfall};
  if (options.format == "json") {
    return report::toJson(report, format);
  }
  if (options.format == "text") {
    return report::toText(report, format);
  }
  format.root = options.sourceRoot.empty() ? format.root : absolutePath(options.sourceRoot);
  for (const checks::Rule &rule : checks::rules()) {
    format.rules.push_back({rule.name, rule.summary, rule.page, rule.enabledByDefault});
  }
  if (options.format == "sarif") {
    return report::toSarif(report, format);
  }
  if (options.format == "html") {
    return report::toHtml(report, format);
  }
  return options.format == "github" ? workflow::toGithub(report, format.root)
                                    : workflow::toGitlab(report, format.root);
}

llvm::Error deliver(const Report &report, const std::string &shortfall, const Options &options) {
  const std::string text = render(report, shortfall, options);
  return options.output.empty() ? print(text) : workflow::writeFile(options.output, text);
}

/// A script that asked for a report gets one even if nothing could be analysed.
llvm::Error failBeforeAnalysis(llvm::Error error, const Options &options) {
  const std::string message = llvm::toString(std::move(error));
  if (options.format != "text") {
    llvm::consumeError(
        deliver({.errors = {{{}, message, /*fatal=*/true}}}, "nothing was analysed", options));
  }
  return llvm::createStringError(message);
}

} // namespace

llvm::Expected<ExitStatus> lint(const Options &options) {
  // With its value forgotten, such an option would take the first input for its own.
  for (const std::string &path : {options.output, options.writeBaseline}) {
    if (workflow::isSourceName(path)) {
      return llvm::createStringError("will not write a report or baseline to '" + path +
                                     "', which is named like a source file");
    }
  }
  llvm::Expected<Outcome> outcome = gather(options);
  if (!outcome) {
    return failBeforeAnalysis(outcome.takeError(), options);
  }
  // Before the report, which must not claim success if this fails.
  const std::string failure =
      options.reproFolder.empty()
          ? ""
          : llvm::toString(emitReproducers(options.reproFolder, outcome->jobs,
                                           outcome->report.findings, outcome->launches,
                                           options.reproLaunches));
  const std::string reason = failure.empty() ? shortfall(*outcome, options) : failure;
  if (llvm::Error error = deliver(outcome->report, reason, options)) {
    return error;
  }
  if (!failure.empty()) {
    return llvm::createStringError(failure);
  }
  if (!reason.empty()) {
    say("incomplete", reason);
  }
  return exitStatus(*outcome, options);
}

} // namespace smemlint::driver
