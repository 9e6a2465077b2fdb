#pragma once

#include "smemlint/analysis/analysis.h"

namespace smemlint::analysis {

class SpareCores;

/// What one job gave, or a piece of that.
struct UnitResult {
  Report report;
  std::vector<KernelReport> pending; ///< Parsed, and still to be analysed, in that order.
  std::vector<std::string> notices;
  std::string launches;
  std::vector<std::string> dependencies;
  std::vector<std::string> neighbours;
  std::vector<std::string> absentFiles;
  std::vector<host::ExternalCall> externalCalls;
  std::vector<std::string> openWrappers;
  std::vector<std::string> deviceFunctions; ///< The symbols that it defines for other files.
  std::vector<std::string> undefinedFunctions;
  /// The kernels that go beyond the default capacity, without their template arguments.
  std::set<std::string> largeKernels;

  SMEMLINT_FIELDS(report, pending, notices, launches, dependencies, neighbours, absentFiles,
                  externalCalls, openWrappers, deviceFunctions, undefinedFunctions, largeKernels)
};

/// Analyses one unit. The first piece is the parse's and each other piece is one
/// pending kernel's, so that a crash does not cost what was done before it.
void analyseUnit(Job job, const SpareCores &spare,
                 const std::function<void(const UnitResult &)> &emit);

/// Joins the pieces of a job. `failure` says how its worker died, if it did.
UnitResult assemble(const Job &job, std::vector<UnitResult> pieces, const std::string &failure);

} // namespace smemlint::analysis
