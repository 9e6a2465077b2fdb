#pragma once

#include "smemlint/program/operations.h"

#include <z3++.h>

namespace smemlint::symbolic {

/// program::applyInteger on bit-vectors of one width. Comparisons give 0 or 1 at that width, and
/// unary operations ignore `b`.
z3::expr toZ3(program::Op op, const z3::expr &a, const z3::expr &b);

} // namespace smemlint::symbolic
