#pragma once

#include "smemlint/analysis/analysis.h"

namespace smemlint::driver {

using namespace analysis;

/// Removes the notes that `--emit-repro` asked for: they are no findings. With them come copies of
/// the findings that will borrow a launch, since a report drops the fixes that it has not verified.
std::vector<Finding> takeLaunches(Report &report);

/// The step of `--emit-repro`. The launches get reproducers of their own if `withLaunches` is set.
llvm::Error emitReproducers(const std::string &folder, const std::vector<Job> &jobs,
                            const std::vector<Finding> &findings,
                            const std::vector<Finding> &launches, bool withLaunches);

} // namespace smemlint::driver
