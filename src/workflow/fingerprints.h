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

std::string kernelFingerprint(const KernelReport &kernel, KernelStatus status,
                              const Checkout &checkout);

} // namespace smemlint::workflow
