#pragma once

#include "analysis/unit_result.h"
#include "smemlint/checks/checks.h"

#include <memory>

namespace smemlint::analysis {

/// Takes the instances of one kernel from their programs to their findings and statuses.
class KernelAnalysis {
public:
  KernelAnalysis(const Job &job, std::string file, unsigned instances,
                 const checks::Outline *outline);
  ~KernelAnalysis();

  UnitResult analyse(const program::Program &program, const std::vector<symbolic::Launch> &launches,
                     KernelReport report);

private:
  struct Shared;

  const Job &job_;
  std::string file_;
  const checks::Outline *outline_;
  std::unique_ptr<Shared> shared_; ///< What the instances learn from each other.
};

} // namespace smemlint::analysis
