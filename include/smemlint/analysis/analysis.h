#pragma once

#include "smemlint/frontend/parse.h"
#include "smemlint/report/report.h"
#include "smemlint/search/scenarios.h"

#include <llvm/Support/Error.h>

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace smemlint::analysis {

/// What the user says about the launches of the kernels that match a glob.
struct KernelOverrides {
  std::string kernelGlob = "*";
  search::Overrides overrides;

  SMEMLINT_FIELDS(kernelGlob, overrides)
};

/// Everything that decides the results of one translation unit.
struct Job {
  frontend::ParseRequest request; ///< Its hooks are set in the worker.
  std::set<std::string, std::less<>> checks;
  std::vector<std::string> kernelGlobs;   ///< Empty for all kernels.
  std::vector<KernelOverrides> overrides; ///< Field by field, the last match wins.
  bool describeLaunches = false;
  bool deep = false;  ///< `--effort=deep`
  bool proofs = true; ///< Unset for a quick first pass.
  /// The files that define the device functions that it calls. analyse() finds them.
  std::vector<frontend::CompileCommand> libraries;

  SMEMLINT_FIELDS(request, checks, kernelGlobs, overrides, describeLaunches, deep, proofs,
                  libraries)
};

struct RunOptions {
  unsigned parallelism = 0;        ///< 0 for all cores.
  std::string cacheDirectory;      ///< For results; empty to neither reuse nor keep any.
  unsigned timeLimitSeconds = 600; ///< Of processor time, for one file; 0 for no limit.
  unsigned memoryLimitMiB = 8192;  ///< For one file; 0 for no limit.
  /// Polled many times a second on the calling thread. Once it is true, the workers are killed.
  std::function<bool()> isCancelled;
  std::function<void(size_t done, size_t total, const std::string &file)> onProgress;
};

struct Analysis {
  Report report; ///< Merged and sorted, with absolute paths and with fixes that are not verified.
  std::vector<std::string> notices;                   ///< For standard error.
  std::string launches;                               ///< The text of `--show-launches`.
  std::vector<std::vector<std::string>> dependencies; ///< For each job, the files that it read.
  bool cancelled = false;                             ///< If so, the rest is empty.
};

/// Runs each job in a forked process, and again if other jobs call its launch wrappers. A crash or
/// a runaway becomes a fatal error of that file. The result does not depend on the parallelism.
Analysis analyse(const std::vector<Job> &jobs, const RunOptions &options);

/// Joins reports, with each finding, kernel and error once and in a fixed order.
Report mergeReports(std::vector<Report> reports);

/// The default rules, changed by clang-tidy style lists such as `-*,shared-race`, in order.
/// A pattern that matches no rule is an error.
llvm::Expected<std::set<std::string, std::less<>>>
selectChecks(const std::vector<std::string> &lists);

/// Whether `glob` matches a kernel's name, with or without its namespaces and template arguments.
bool kernelMatches(std::string_view glob, std::string_view name);

/// `$SMEMLINT_CACHE_DIR`, else `smemlint` in the user's cache folder; empty if there is none.
std::string defaultCacheDirectory();

/// Such as `0.1.0`.
std::string_view version();

} // namespace smemlint::analysis
