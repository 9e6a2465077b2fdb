#pragma once

#include "prove/model.h"
#include "smemlint/symbolic/solver.h"

namespace smemlint::prove {

/// One value that a loop carries from trip to trip.
struct Recurrence {
  ExprId standIn = kNoExpr; ///< Its value at the start of a trip.
  ExprId start = kNoExpr;
  ExprId next = kNoExpr; ///< At the end of the trip, in terms of the stand-ins.
  bool isCounter = false;
  ExprId form = kNoExpr; ///< As a function of the trip, once that is known.
};

/// The recurrences of one loop.
struct Recurrences {
  std::vector<Recurrence> all;
  size_t depth = 0;
  /// Free values that are made in a trip are functions of this, and so depend on any stand-in.
  ExprId anyStandIn = kNoExpr;
  ExprId repeats = Pool::kTrue; ///< The condition for another trip, in terms of the stand-ins.
};

/// Sets the forms of those that add a fixed step, lag a trip behind others, or cycle.
void findClosedForms(Pool &pool, Recurrences &loop, ExprId trip);
/// Sets the forms of those that wrap around, or that only add a fixed step as long as others do.
void guessSteps(Pool &pool, symbolic::Solver &solver, Recurrences &loop, ExprId trip);
/// Whether it is multiplied or divided in each trip, so that few trips use up its range.
bool isGeometric(Pool &pool, const Recurrences &loop, const Recurrence &recurrence);
/// For each, whether threads in the same trip may differ in it.
std::vector<bool> findPerThread(const Pool &pool, const Recurrences &loop);
/// Bounds on those that have no form, over the stand-ins, that hold in every trip. `context` holds
/// in each, and `solved` replaces the stand-ins of the others.
ExprId findInvariant(Pool &pool, symbolic::Solver &solver, const Recurrences &loop, ExprId context,
                     Pool::Substitution solved);

} // namespace smemlint::prove
