#pragma once

#include "smemlint/report/report.h"

#include <llvm/Support/Error.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace smemlint::report {

/// How a translation unit was compiled.
struct UnitFlags {
  std::string directory;
  std::vector<std::string> flags; ///< Clang's.
};

/// A finding to replay.
struct Replay {
  Finding finding;
  /// Its witness's unit with its fix made, if only a comparison of the two can show the fault.
  std::optional<std::string> fixedUnit;
};

/// Writes what `smemlint-confirm` runs: a list of the findings, and for each one that is safe to
/// replay, a program that launches its kernel as its witness says. `units` is by Witness::unit.
llvm::Error writeReproducers(const std::string &folder, const std::vector<Replay> &replays,
                             const std::map<std::string, UnitFlags> &units);

} // namespace smemlint::report
