#pragma once

#include "smemlint/workflow/baseline.h"

#include <string>
#include <vector>

namespace smemlint::workflow {

/// `file` relative to its git repository, or else to the checkout's root.
std::string projectPath(const std::string &file, const Checkout &checkout);

/// For each finding, a fingerprint for each of its faultPlaces. The first is the finding's own.
std::vector<std::vector<std::string>> placeFingerprints(const std::vector<Finding> &findings,
                                                        const Checkout &checkout);

/// The same for the places in third-party headers, where release 0.1.0 reported their faults.
std::vector<std::vector<std::string>> originFingerprints(const std::vector<Finding> &findings,
                                                         const Checkout &checkout);

std::string kernelFingerprint(const KernelReport &kernel, KernelStatus status,
                              const Checkout &checkout);
/// For a state that is no status.
std::string kernelFingerprint(const KernelReport &kernel, llvm::StringRef state,
                              const Checkout &checkout);

} // namespace smemlint::workflow
