#include "analysis/other_targets.h"

#include "smemlint/program/targets.h"

namespace smemlint::analysis {
namespace {

constexpr std::string_view kCapacityRule = "capacity-exceeded";

using Capacity = std::pair<uint64_t, uint64_t>; // In all, and static.

Capacity capacityOf(const std::string &architecture) {
  return {program::mostSharedBytes(architecture).value_or(UINT64_MAX),
          program::mostStaticBytes(architecture)};
}

} // namespace

std::vector<Job> capacityJobs(const Job &job, const std::set<std::string> &largeKernels) {
  std::vector<Job> jobs;
  if (largeKernels.empty() || !job.checks.contains(kCapacityRule)) {
    return jobs;
  }
  const Capacity analysed = capacityOf(job.request.command.architecture);
  std::set<Capacity> seen;
  for (const std::string &architecture : llvm::make_first_range(job.request.command.targets)) {
    const Capacity capacity = capacityOf(architecture);
    if ((capacity.first < analysed.first || capacity.second < analysed.second) &&
        seen.insert(capacity).second) {
      Job &other = jobs.emplace_back(job);
      other.request.command.architecture = architecture;
      other.checks = {std::string(kCapacityRule)};
      if (other.kernelGlobs.empty()) {
        other.kernelGlobs = {largeKernels.begin(), largeKernels.end()};
      }
    }
  }
  return jobs;
}

Report capacityFindings(Report report) {
  // A caller that is out of sight may keep the launch from such a GPU.
  for (Finding &finding : report.findings) {
    finding.severity = std::min(finding.severity, Severity::Warning);
  }
  return {.findings = std::move(report.findings)};
}

} // namespace smemlint::analysis
