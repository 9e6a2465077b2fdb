#pragma once

#include "driver/options.h"
#include "smemlint/report/report.h"

#include <set>
#include <string>

namespace smemlint::driver {

enum class ExitStatus : uint8_t { Clean = 0, Findings = 1, NotDone = 2 };

struct Outcome {
  Report report;
  /// Indexes of the report's kernels that were no better in the baseline or the earlier commit.
  std::set<size_t> knownKernels;
  std::vector<Job> jobs; ///< These two are for `--emit-repro`.
  std::vector<Finding> launches;
};

/// Why the job was not done; empty if it was.
std::string shortfall(const Outcome &outcome, const Options &options);

ExitStatus exitStatus(const Outcome &outcome, const Options &options);

} // namespace smemlint::driver
