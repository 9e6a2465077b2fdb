#pragma once

#include "analysis/unit_result.h"
#include "smemlint/checks/checks.h"
#include "smemlint/verdict/verdict.h"

namespace smemlint::analysis {

/// Takes the instances of one kernel from their programs to their findings and statuses.
class KernelAnalysis {
public:
  KernelAnalysis(const Job &job, std::string file, unsigned instances,
                 const checks::Outline *outline);

  UnitResult analyse(const program::Program &program, const std::vector<symbolic::Launch> &launches,
                     KernelReport report);

private:
  const Job &job_;
  std::string file_;
  const checks::Outline *outline_;
  verdict::Options options_;
  verdict::Experience experience_;
};

} // namespace smemlint::analysis
