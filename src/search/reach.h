#pragma once

#include "smemlint/search/plan.h"

namespace smemlint::search {

struct Reach {
  std::optional<Plan> plan;
  bool impossible = false; ///< No inputs that the launch allows turn the branch.
  uint64_t steps = 0;      ///< The solver's work, in the engine's unit.
};

/// Looks for inputs under which a run follows its path up to a decision and then goes the other
/// way. The plan that it returns is for the same block shape. Round values are tried before the
/// solver.
Reach turnDecision(const Plan &plan, Path &path, size_t decision, bool worthSolving);

/// Adds the inputs that a value is computed from, and if asked the constants in it.
void collectLeaves(const Terms &terms, const Value &value, std::set<uint32_t> &leaves,
                   std::set<uint64_t> *constants = nullptr);

/// The same launch with `value` for the inputs that were tested for equality with data, if any.
std::optional<Plan> withFlagsSetTo(const Plan &plan, Path &path, uint64_t value);

/// The same launch with none of the quotients among its arguments at 1, if it had any. An extent
/// of 1 turns a transposition into a copy.
std::optional<Plan> withWiderQuotients(const Plan &plan, Path &path);

/// The same launch with small odd and even inputs that the guards allow, chosen by the seed.
Plan withRandomInputs(const Plan &plan, Path &path, unsigned seed);

/// The same launch with each input as close to `size` as the host's guards allow.
Plan withSmallInputs(const Plan &plan, Path &path, uint64_t size = kSmallSize);

} // namespace smemlint::search
