#pragma once

#include "smemlint/execute/run.h"

namespace smemlint::search {

using namespace execute;

class Solver;

struct Reach {
  std::optional<RunSetup> setup;
  bool impossible = false; ///< No inputs that the launch allows turn the branch.
  uint64_t steps = 0;      ///< The solver's work, in the engine's unit.
};

/// Looks for inputs under which a run follows its path up to a decision and then goes the other
/// way. The setup that it returns is for the same block shape. Without a solver, only round values
/// are tried.
Reach turnDecision(const RunSetup &setup, Path &path, size_t decision, Solver *solver);

/// The scenario's assumption, naming just the host's unknowns that the run's path rests on.
std::string describeAssumption(const symbolic::Scenario &scenario, const Path &path);

/// The same launch with `value` for the inputs that were tested for equality with data, if any.
std::optional<RunSetup> withFlagsSetTo(const RunSetup &setup, Path &path, uint64_t value);

/// The same launch with none of the quotients among its arguments at 1, if it had any. An extent
/// of 1 turns a transposition into a copy.
std::optional<RunSetup> withWiderQuotients(const RunSetup &setup, Path &path);

/// The same launch with small odd and even inputs that the guards allow, chosen by the seed.
RunSetup withRandomInputs(const RunSetup &setup, Path &path, unsigned seed);

/// The same launch with each input as small as the host's guards allow.
RunSetup withSmallInputs(const RunSetup &setup, Path &path, bool even = false);

} // namespace smemlint::search
