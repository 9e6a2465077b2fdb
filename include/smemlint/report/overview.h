#pragma once

#include "smemlint/report/report.h"

#include <string>
#include <string_view>
#include <vector>

namespace smemlint::report {

/// How much is known of a kernel, the most first.
enum class Coverage : uint8_t { Proved, Sampled, Partial, Uninstantiated, Skipped };

Coverage coverageOf(const KernelReport &kernel);
/// Such as "checked on sample inputs".
std::string_view describe(Coverage coverage);

/// A kernel as it is written, with all its instances. It points into a report.
struct SourceKernel {
  std::string name; ///< Without template arguments.
  SourceLocation location;
  /// These two are of the instances that may use shared memory, if there are any.
  std::vector<const KernelReport *> instances;
  Coverage coverage = Coverage::Proved; ///< The least.
  bool usesShared = false;              ///< Also where that is not known.
  std::vector<const Finding *> faults;  ///< Its errors and warnings.

  /// What the proofs of its instances need, each once.
  [[nodiscard]] std::vector<std::string> conditions() const;
};

/// In the order of their places.
std::vector<SourceKernel> sourceKernels(const Report &report);

/// "15 files, 48 kernels that use shared memory (31 proved, 17 partial), 2 errors"
std::string summarize(const Report &report);

/// The warnings that show under a launch that was guessed, as none is in sight.
std::vector<const Finding *> restingOnInferredLaunches(const Report &report);
/// What to tell the reader of one of those.
std::string explainInferredLaunch(const Finding &finding);

/// Moves a fault inside a helper to the kernel's call, with its own place as the first related one.
Finding atCallingPlace(Finding finding);

} // namespace smemlint::report
