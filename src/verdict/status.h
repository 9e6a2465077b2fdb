#pragma once

#include "smemlint/report/kernel_report.h"
#include "smemlint/search/explore.h"

namespace smemlint::verdict {

/// Collects a kernel's limits, and derives its status from them.
class Status {
public:
  explicit Status(const program::Program &program) : program_(program) {}

  /// Something was not run, or not fully known: the kernel is partial.
  void addGap(Limit limit) { gaps_.insert(std::move(limit)); }
  /// Some sampled inputs were not followed to the end, but others were.
  void addRemark(Limit limit) { remarks_.insert(std::move(limit)); }
  /// An access that is reported as out of bounds, and so needs no input that keeps it inside.
  void addOverrun(uint32_t instruction) { overruns_.insert(instruction); }
  /// A fault that is not weighed, since another instance shows it too.
  void addRepeat(const execute::Sighting &sighting, bool isReported);
  /// The shortcuts of one launch's runs.
  void addRuns(const search::Explorer &explorer, const search::Progress &progress);
  /// The code that no run has reached.
  void addUnreached(const search::Runner &runner);

  void fill(KernelReport &report) const;

private:
  const program::Program &program_;
  std::set<uint32_t> overruns_;
  std::set<Limit> gaps_;
  std::set<Limit> remarks_;
};

/// Whether a kernel touches shared memory or a barrier; unset if code that it calls might.
std::optional<bool> usesShared(const program::Graph &graph);

} // namespace smemlint::verdict
