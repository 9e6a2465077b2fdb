#pragma once

#include "smemlint/symbolic/launch.h"
#include "smemlint/symbolic/pool.h"

namespace smemlint::symbolic {

/// An operation of the program, from Add to Select, on values of a pool. A value stands for its
/// bits read as signed, and one of width 1 for 0 or 1.
///
/// Sums and products are taken not to overflow 32 or 64 bits, unless they are marked as
/// Pool::kWraps or are constant. All else is exact, or is a function of which only the range is
/// known.
ExprId applyMachine(Pool &pool, program::Op op, unsigned width, unsigned sourceWidth, ExprId a,
                    ExprId b = kNoExpr, ExprId c = kNoExpr);

ExprId constantOfWidth(Pool &pool, uint64_t bits, unsigned width);
/// The value that has the low bits of a number.
ExprId wrapTo(Pool &pool, ExprId number, unsigned width);
Range rangeOfWidth(unsigned width);
ExprId isPowerOfTwo(Pool &pool, ExprId number);

/// Every expression of a launch, given its unknowns.
std::vector<ExprId> importLaunch(Pool &pool, const Launch &launch,
                                 std::span<const ExprId> unknowns);

} // namespace smemlint::symbolic
