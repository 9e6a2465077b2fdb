#pragma once

#include "verdict/experiments.h"

namespace smemlint::verdict {

/// A simple condition on one input under which a fault does not show.
struct Cure {
  symbolic::Condition condition;
  Experiments::Result witness;        ///< The faulty run that comes closest to meeting it.
  std::vector<const Outcome *> clean; ///< Runs that meet it, the closest first.
  bool exact = true;                  ///< If not, the budget ran out before the bound was found.
};

/// Varies one input of a faulty run. `known` is a value that is known to be clean.
std::optional<Cure> findCure(Experiments &experiments, const Experiments::Result &faulty,
                             const Input &input, std::optional<int64_t> known = std::nullopt);

/// Restates a bound as one on two inputs, if it moves with the other as such a bound would.
void relateToOtherInputs(Experiments &experiments, Cure &cure);

/// Whether the fault is a race between two trips of a loop, and the clean run makes fewer.
bool endsRacingLoopSooner(const Cure &cure);

} // namespace smemlint::verdict
