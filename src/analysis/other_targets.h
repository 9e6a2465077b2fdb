#pragma once

#include "smemlint/analysis/analysis.h"

namespace smemlint::analysis {

/// A build that lists several architectures is analysed for the newest. These jobs check the
/// capacity of its `largeKernels` on the others: one for each limit that is lower.
std::vector<Job> capacityJobs(const Job &job, const std::set<std::string> &largeKernels);

/// What counts of such a job's report.
Report capacityFindings(Report report);

} // namespace smemlint::analysis
