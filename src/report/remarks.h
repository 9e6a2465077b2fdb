#pragma once

#include "smemlint/report/report.h"

#include <string>
#include <vector>

namespace smemlint::report {

/// Something that a reader must know besides the findings.
struct Remark {
  SourceLocation location;
  std::string message;
  std::vector<RelatedPlace> notes;
};

/// The compile errors that cost no whole file. Each message comes once, and a file gets a few.
std::vector<Remark> remarksOnErrors(const std::vector<InputError> &errors);

/// What was not checked, and what proofs need. Many kernels with one cause share a remark.
std::vector<Remark> remarksOnKernels(const std::vector<KernelReport> &kernels,
                                     bool explainUnproved);

} // namespace smemlint::report
