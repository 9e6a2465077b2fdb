#pragma once

#include "smemlint/execute/run.h"
#include "smemlint/search/explore.h"

namespace smemlint::search {

using namespace execute;

/// What is kept of a run.
struct Outcome {
  RunSetup setup;
  std::vector<Sighting> sightings;
  std::vector<uint8_t> instructions; ///< As in Coverage.
  std::vector<ArgumentValue> arguments;
  bool trapped = false;
  bool readUnwritten = false;
  bool droppedRemainder = false;
};

/// Whether a run that did all it could to write its arrays still read a cell that nobody wrote.
bool leavesCellsUnwritten(const Outcome &run);

/// Whether made-up inputs took some access out of its array.
bool leavesArrays(const Outcome &run);

/// Whether a sighting counts only if a run with small inputs shows it too.
bool needsSmallRun(const Sighting &sighting);

/// Whether a sighting suggests that a guessed block shape is wrong. Reliance on lockstep does not.
bool speaksAgainstShape(const Sighting &sighting);
/// Whether it suggests that the shape does not even fit the arrays and the barriers.
bool showsMisfit(const Sighting &sighting);

/// The sightings of one launch's runs that the code fixes, or that the plausible runs agree on.
std::vector<Observation> agreeOn(const std::vector<Outcome> &runs);

} // namespace smemlint::search
