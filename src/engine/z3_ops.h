#pragma once

#include "smemlint/kernel/operations.h"

#include <z3++.h>

namespace smemlint::engine {

/// kernel::applyInteger on bit-vectors of one width. Comparisons give 0 or 1 at that width, and
/// unary operations ignore `b`.
z3::expr toZ3(kernel::Op op, const z3::expr &a, const z3::expr &b);

} // namespace smemlint::engine
