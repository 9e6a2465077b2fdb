#pragma once

#include "smemlint/verdict/observation.h"
#include "verdict/experiments.h"

namespace smemlint::verdict {

/// What a fault of one run says of the program.
struct Weight {
  enum class Kind : uint8_t {
    Fault,     ///< An error or a warning.
    Condition, ///< A note: the kernel is right under `observation.condition`.
    Relation,  ///< The same, but it only ties arguments to a guessed shape, and gets no note.
    Unclear,   ///< The experiments could not tell.
  };
  Kind kind = Kind::Fault;
  Observation observation;
};

/// Decides whether the program means to take the input that showed a fault.
Weight weigh(Experiments &experiments, Explorer &explorer, const Outcome &outcome,
             const Sighting &sighting);

/// Such an event takes no other run to weigh.
bool holdsForAnyBlock(const Sighting &sighting);

Observation observe(const Outcome &outcome, const Event &event);

} // namespace smemlint::verdict
