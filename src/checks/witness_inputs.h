#pragma once

#include "smemlint/report/witness.h"
#include "smemlint/verdict/observation.h"

namespace smemlint::checks {

/// Gives a witness the arguments, device variables, tensor maps and data of an observation's run.
void addInputs(Witness &witness, const program::Program &program,
               const verdict::Observation &observation);

} // namespace smemlint::checks
