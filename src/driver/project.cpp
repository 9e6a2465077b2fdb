#include "driver/project.h"

#include "driver/plan.h"
#include "driver/reproducers.h"
#include "smemlint/workflow/suppressions.h"

#include <llvm/ADT/STLExtras.h>

namespace smemlint::driver {

RunOptions runOptions(const Options &options) {
  RunOptions run = options.run;
  run.cacheDirectory = options.noCache ? "" : defaultCacheDirectory();
  return run;
}

Project::Project(const Options &options, workflow::Buffers buffers)
    : options_(&options), buffers_(std::move(buffers)),
      configs_(ruleNames(), options.config.empty() ? "" : absolutePath(options.config)) {}

llvm::Expected<Project> Project::open(const Options &options, workflow::Buffers unsaved) {
  Project project(options, std::move(unsaved));
  if (llvm::Error error = planJobs(options, project.configs_).moveInto(project.jobs_)) {
    return error;
  }
  return project;
}

std::set<std::string> Project::filesRead() const {
  std::set<std::string> files;
  for (const std::vector<std::string> &read : filesRead_) {
    files.insert(read.begin(), read.end());
  }
  return files;
}

llvm::Expected<Project> Project::at(const workflow::BaseCommit &base) const {
  std::set<std::string> files = filesRead();
  for (const Job &job : jobs_) {
    files.insert(job.request.command.file);
  }
  Project former(*options_, {});
  if (llvm::Error error = base.changedTexts(files).moveInto(former.buffers_)) {
    return error;
  }
  llvm::copy_if(jobs_, std::back_inserter(former.jobs_),
                [&](const Job &job) { return base.has(job.request.command.file); });
  return former;
}

Job Project::withTexts(size_t index, const workflow::Buffers &patches) const {
  Job job = jobs_[index];
  job.request.buffers = patches;
  job.request.buffers.insert(buffers_.begin(), buffers_.end());
  job.request.keepPreamble = options_->action == Options::Action::Serve;
  return job;
}

llvm::Expected<Analysis> Project::check(const RunOptions &run) {
  std::vector<Job> jobs;
  jobs.reserve(jobs_.size());
  for (size_t index = 0; index < jobs_.size(); ++index) {
    jobs.push_back(withTexts(index, {}));
  }
  Analysis analysis = analyse(jobs, run);
  filesRead_ = std::move(analysis.dependencies);
  for (std::vector<std::string> &read : filesRead_) {
    for (std::string &file : read) {
      if (llvm::StringRef(file).contains("/.")) {
        file = absolutePath(file);
      }
    }
  }
  Report &report = analysis.report;
  launches_ = takeLaunches(report);
  llvm::append_range(analysis.notices, idleEntryNotices(report));
  if (llvm::Error error = workflow::applyConfig(report, configs_)) {
    return error;
  }
  workflow::Suppressions suppressions(ruleNames(), buffers_);
  suppressions.apply(report);
  if (options_->unusedNolint) {
    auto files = ownFiles();
    if (!files) {
      return files.takeError();
    }
    llvm::append_range(report.findings, suppressions.unused(report, *files, commonChecks()));
  }
  return analysis;
}

/// A misspelt name under `kernels` would leave its kernel to an inferred launch without a word.
std::vector<std::string> Project::idleEntryNotices(const Report &report) const {
  if (!options_->kernelGlobs.empty() || options_->shard.count > 1 ||
      options_->action == Options::Action::Serve) {
    return {};
  }
  std::set<std::pair<std::string, std::string>> entries;
  for (const Job &job : jobs_) {
    for (const KernelOverrides &entry : job.overrides) {
      entries.emplace(job.request.excluded.directory, entry.kernelGlob);
    }
  }
  std::vector<std::string> notices;
  for (const auto &[directory, glob] : entries) {
    if (glob != "*" && llvm::none_of(report.kernels, [&](const KernelReport &kernel) {
          return kernelMatches(glob, kernel.name);
        })) {
      notices.push_back(("'" + llvm::Twine(glob) + "' in the configuration in " + directory +
                         " matches no kernel of this run")
                            .str());
    }
  }
  return notices;
}

/// The CUDA files, and what they read below the working directory, less what is excluded.
llvm::Expected<std::set<std::string>> Project::ownFiles() {
  const std::string root = absolutePath(".") + "/";
  std::set<std::string> files;
  for (const auto &[job, read] : llvm::zip(jobs_, filesRead_)) {
    for (const std::string &file : read) {
      if (file != job.request.command.file && !file.starts_with(root)) {
        continue;
      }
      auto config = configs_.find(file);
      if (!config) {
        return config.takeError();
      }
      if (!(*config)->excluded.contains(file)) {
        files.insert(file);
      }
    }
  }
  return files;
}

std::set<std::string, std::less<>> Project::commonChecks() const {
  std::set<std::string, std::less<>> checks;
  for (const std::string &rule : ruleNames()) {
    if (llvm::all_of(jobs_, [&](const Job &job) { return job.checks.contains(rule); })) {
      checks.insert(rule);
    }
  }
  return checks;
}

std::optional<Report> Project::reanalyse(const std::set<std::string> &files,
                                         const workflow::Buffers &patches,
                                         const RunOptions &run) const {
  const auto defaultChecks = llvm::cantFail(selectChecks({}));
  std::vector<Job> jobs;
  for (size_t index = 0; index < filesRead_.size(); ++index) {
    if (llvm::any_of(filesRead_[index], [&](const auto &file) { return files.contains(file); })) {
      // A fix must not bring a fault that this run happens not to look for.
      Job &job = jobs.emplace_back(withTexts(index, patches));
      job.checks.insert(defaultChecks.begin(), defaultChecks.end());
      job.kernelGlobs.clear();
    }
  }
  Analysis analysis = analyse(jobs, run);
  return analysis.cancelled ? std::nullopt : std::optional(std::move(analysis.report));
}

workflow::FixVerifier Project::fixVerifier(RunOptions run) const {
  return {[this, run = std::move(run)](const auto &files, const auto &patches) {
            return reanalyse(files, patches, run);
          },
          buffers_};
}

} // namespace smemlint::driver
