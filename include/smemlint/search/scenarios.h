#pragma once

#include "smemlint/program/program.h"
#include "smemlint/symbolic/scenario.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace smemlint::search {

using namespace symbolic;

/// What the user says about kernels whose launch does not fix these.
struct Overrides {
  std::optional<Dim3> block;
  std::optional<uint64_t> dynamicBytes;
  std::map<std::string, int64_t> arguments; ///< By parameter name.
  /// The bytes in the box of each tensor map, by its path from a parameter: `params.mapA`.
  std::map<std::string, uint64_t> boxBytes;

  SMEMLINT_FIELDS(block, dynamicBytes, arguments, boxBytes)
};

struct Scenarios {
  /// A launch's scenarios are adjacent, and the most generic comes first.
  std::vector<Scenario> all;
  std::vector<Limit> limits; ///< The launches for which no values were found, and the host's own.
};

/// A few plausible scenarios for each distinct launch, or for an inferred one if there is none.
Scenarios chooseScenarios(const program::Program &program, const std::vector<Launch> &launches,
                          const Overrides &overrides);

/// The text of `--show-launches` for one kernel.
std::string describeLaunches(const program::Program &program, const std::vector<Launch> &launches,
                             const std::vector<Scenario> &scenarios);

} // namespace smemlint::search
