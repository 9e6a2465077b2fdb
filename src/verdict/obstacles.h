#pragma once

#include "verdict/proof.h"

namespace smemlint::verdict {

/// Asks the solver about the branches that hide code from all runs, and runs the inputs that it
/// finds. Code is unreachable only if the model of every launch says so, or one that stands for
/// all.
void settleObstacles(Runner &runner, std::deque<Proof> &proofs, bool coverAllLaunches);

} // namespace smemlint::verdict
