#pragma once

#include "smemlint/analysis/analysis.h"

namespace smemlint::driver {

using namespace analysis;

/// Removes the notes that `--repro-launches` asked for: they are no findings.
std::vector<Finding> takeLaunches(Report &report);

/// The step of `--emit-repro`.
llvm::Error emitReproducers(const std::string &folder, const std::vector<Job> &jobs,
                            std::vector<Finding> findings, const std::vector<Finding> &launches);

} // namespace smemlint::driver
