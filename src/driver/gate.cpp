#include "driver/gate.h"

#include "driver/console.h"
#include "driver/plan.h"
#include "driver/project.h"
#include "smemlint/report/formats.h"
#include "smemlint/workflow/baseline.h"

namespace smemlint::driver {
namespace {

using report::counted;

llvm::Expected<Analysis> checkWithProgress(Project &project, const Options &options) {
  ProgressLine progress;
  RunOptions run = runOptions(options);
  run.onProgress = [&](size_t done, size_t total, const std::string &file) {
    progress.show(done, total, file);
  };
  return project.check(run);
}

bool isSpotless(const Report &report, const Options &options) {
  return report.findings.empty() && llvm::all_of(report.kernels, [&](const KernelReport &kernel) {
           return kernel.status == KernelStatus::Checked &&
                  (kernel.proved || !options.requireProof);
         });
}

/// One run, from the command line to its outcome.
class Gate {
public:
  explicit Gate(const Options &options)
      : options_(options),
        checkout_{absolutePath(options.sourceRoot.empty() ? "." : options.sourceRoot)} {}

  llvm::Expected<Outcome> run() {
    if (llvm::Error error = readBaseline()) {
      return error;
    }
    if (llvm::Error error = options_.merge ? mergeInputs() : analyseInputs()) {
      return error;
    }
    workflow::addFingerprints(report_, checkout_);
    if (llvm::Error error = writeBaseline()) {
      return error;
    }
    if (const size_t known = known_.removeKnownFindings(report_, checkout_); known != 0) {
      say("note", counted(known, "known finding") + " not shown");
    }
    keepVerifiedFixes();
    Outcome outcome{std::move(report_)};
    for (const auto &[index, kernel] : llvm::enumerate(outcome.report.kernels)) {
      if (known_.knows(kernel, checkout_)) {
        outcome.knownKernels.insert(index);
      }
    }
    if (project_) {
      outcome.jobs = project_->jobs();
      outcome.launches = project_->launches();
    }
    return outcome;
  }

private:
  llvm::Error readBaseline() {
    if (options_.baseline.empty()) {
      return llvm::Error::success();
    }
    auto text = workflow::readFile(options_.baseline);
    return text ? known_.read(*text, options_.baseline) : text.takeError();
  }

  llvm::Error writeBaseline() {
    if (options_.writeBaseline.empty()) {
      return llvm::Error::success();
    }
    known_.add(report_, checkout_);
    return workflow::writeFile(options_.writeBaseline,
                               workflow::toBaselineFile(report_, checkout_, options_.requireProof));
  }

  llvm::Error mergeInputs() {
    if (options_.inputs.paths.empty()) {
      return llvm::createStringError("--merge needs the JSON reports to join");
    }
    if (options_.fix || !options_.diff.empty() || options_.unusedNolint) {
      return llvm::createStringError("--merge analyses nothing, so it cannot go with --fix, --diff "
                                     "or --unused-nolint");
    }
    std::vector<Report> reports;
    for (const std::string &path : options_.inputs.paths) {
      auto text = workflow::readFile(path);
      if (!text) {
        return text.takeError();
      }
      if (auto error =
              report::fromJson(*text, absolutePath(".")).moveInto(reports.emplace_back())) {
        return llvm::createStringError(
            path + ": not a report from --format=json: " + llvm::toString(std::move(error)));
      }
    }
    report_ = mergeReports(std::move(reports));
    return llvm::Error::success();
  }

  llvm::Error analyseInputs() {
    if (options_.unusedNolint && (options_.shard.count > 1 || !options_.kernelGlobs.empty())) {
      return llvm::createStringError("--unused-nolint needs every kernel, so it cannot go with "
                                     "--shard or --kernel");
    }
    std::optional<workflow::BaseCommit> base;
    if (!options_.diff.empty()) {
      if (llvm::Error error = workflow::BaseCommit::find(options_.diff).moveInto(base)) {
        return llvm::createStringError("--diff: " + llvm::toString(std::move(error)));
      }
    }
    if (llvm::Error error = Project::open(options_).moveInto(project_)) {
      return error;
    }
    auto analysis = checkWithProgress(*project_, options_);
    if (!analysis) {
      return analysis.takeError();
    }
    for (const std::string &notice : analysis->notices) {
      say("note", notice);
    }
    (options_.format == "text" ? llvm::outs() : llvm::errs()) << analysis->launches;
    report_ = std::move(analysis->report);
    if (base && !isSpotless(report_, options_)) {
      if (llvm::Error error = acceptWhatWasIn(*base)) {
        return error;
      }
    }
    return options_.fix ? fix() : llvm::Error::success();
  }

  /// Lines do not tell what a change brought: deleting a barrier makes a race on other lines.
  llvm::Error acceptWhatWasIn(const workflow::BaseCommit &base) {
    auto former = project_->at(base);
    if (!former) {
      return former.takeError();
    }
    auto analysis = checkWithProgress(*former, options_);
    if (!analysis) {
      return analysis.takeError();
    }
    known_.add(analysis->report, {checkout_.root, former->buffers()});
    return llvm::Error::success();
  }

  llvm::Error fix() {
    Report fresh = report_;
    known_.removeKnownFindings(fresh, checkout_);
    const workflow::Repairs repairs =
        project_->fixVerifier(runOptions(options_)).repair(fresh.findings);
    if (repairs.texts.empty()) {
      return llvm::Error::success();
    }
    if (llvm::Error error = workflow::writeRepairs(repairs)) {
      return error;
    }
    for (const Finding &finding : repairs.findings) {
      say("fixed", report::displayPath(finding.location.file, absolutePath(".")) + ":" +
                       std::to_string(finding.location.line) + ": " +
                       (finding.fixes.empty() ? "gone with another fix" : finding.fixes[0].title) +
                       " [" + finding.rule + "]");
    }
    auto analysis = checkWithProgress(*project_, options_);
    if (analysis) {
      report_ = std::move(analysis->report);
    }
    return analysis.takeError();
  }

  /// Only SARIF offers fixes, so only it pays for their verification.
  void keepVerifiedFixes() {
    std::optional<workflow::FixVerifier> verifier;
    if (project_ && options_.format == "sarif") {
      verifier = project_->fixVerifier(runOptions(options_));
    }
    for (Finding &finding : report_.findings) {
      const std::optional<Fix> verified = verifier ? verifier->verify(finding) : std::nullopt;
      finding.fixes = verified ? std::vector{*verified} : std::vector<Fix>{};
    }
  }

  const Options &options_;
  workflow::Checkout checkout_;
  workflow::Baseline known_;
  std::optional<Project> project_;
  Report report_;
};

} // namespace

llvm::Expected<Outcome> gather(const Options &options) { return Gate(options).run(); }

} // namespace smemlint::driver
