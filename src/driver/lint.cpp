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

std::string render(const Outcome &outcome, const Options &options) {
  const Report &report = outcome.report;
  report::FormatOptions format{.root = absolutePath("."),
                               .colour = options.output.empty() ? wantsColour(options.colour)
                                                                : options.colour == "always",
                               .version = version(),
                               .complete = shortfall(outcome, options).empty()};
  if (options.format == "json") {
    return report::toJson(report, format);
  }
  if (options.format == "text") {
    return report::toText(report, format);
  }
  format.root = options.sourceRoot.empty() ? format.root : absolutePath(options.sourceRoot);
  if (options.format == "sarif") {
    for (const checks::Rule &rule : checks::rules()) {
      format.rules.push_back({rule.name, rule.summary, rule.page, rule.enabledByDefault});
    }
    return report::toSarif(report, format);
  }
  return options.format == "github" ? workflow::toGithub(report, format.root)
                                    : workflow::toGitlab(report, format.root);
}

llvm::Error deliver(const Outcome &outcome, const Options &options) {
  const std::string text = render(outcome, options);
  return options.output.empty() ? print(text) : workflow::writeFile(options.output, text);
}

/// A script that asked for a report gets one even if nothing could be analysed.
llvm::Error failBeforeAnalysis(llvm::Error error, const Options &options) {
  const std::string message = llvm::toString(std::move(error));
  if (options.format != "text") {
    llvm::consumeError(deliver({{.errors = {{{}, message, /*fatal=*/true}}}}, options));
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
  if (llvm::Error error = deliver(*outcome, options)) {
    return error;
  }
  if (!options.reproFolder.empty()) {
    if (llvm::Error error = emitReproducers(options.reproFolder, outcome->jobs,
                                            outcome->report.findings, outcome->launches)) {
      return error;
    }
  }
  if (const std::string reason = shortfall(*outcome, options); !reason.empty()) {
    say("incomplete", reason);
  }
  return exitStatus(*outcome, options);
}

} // namespace smemlint::driver
