#pragma once

#include "driver/options.h"
#include "smemlint/workflow/config.h"
#include "smemlint/workflow/fixes.h"
#include "smemlint/workflow/history.h"

namespace smemlint::driver {

/// The translation units that a command line names, with their configuration.
class Project {
public:
  /// `unsaved` stands in for files on disk. `options` must outlive the project.
  static llvm::Expected<Project> open(const Options &options, workflow::Buffers unsaved = {});

  /// The project as it was at `base`: only the files that it had, with the text that they had.
  /// Call it after check.
  [[nodiscard]] llvm::Expected<Project> at(const workflow::BaseCommit &base) const;

  /// Analyses every unit, then applies the configuration and NOLINT comments.
  llvm::Expected<Analysis> check(const RunOptions &run);

  /// For the findings of the last check. It must not outlive the project.
  [[nodiscard]] workflow::FixVerifier fixVerifier(RunOptions run) const;

  /// Every file that the last check read.
  [[nodiscard]] std::set<std::string> filesRead() const;

  [[nodiscard]] const std::vector<Job> &jobs() const { return jobs_; }
  [[nodiscard]] const std::vector<Finding> &launches() const { return launches_; }
  [[nodiscard]] const workflow::Buffers &buffers() const { return buffers_; }

private:
  Project(const Options &options, workflow::Buffers buffers);

  [[nodiscard]] Job withTexts(size_t index, const workflow::Buffers &patches) const;
  [[nodiscard]] std::optional<Report> reanalyse(const std::set<std::string> &files,
                                                const workflow::Buffers &patches,
                                                const RunOptions &run) const;
  [[nodiscard]] std::vector<std::string> idleEntryNotices(const Report &report) const;
  llvm::Expected<std::set<std::string>> ownFiles();
  [[nodiscard]] std::set<std::string, std::less<>> commonChecks() const;

  const Options *options_;
  workflow::Buffers buffers_;
  workflow::ConfigFinder configs_;
  std::vector<Job> jobs_;
  std::vector<Finding> launches_;                   ///< For `--repro-launches`.
  std::vector<std::vector<std::string>> filesRead_; ///< By job, in the last check.
};

/// The limits and the cache that the command line asks for.
RunOptions runOptions(const Options &options);

} // namespace smemlint::driver
