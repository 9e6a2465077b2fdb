#pragma once

#include "smemlint/verdict/observation.h"
#include "verdict/cures.h"

namespace smemlint::verdict {

/// Whether the fault is an access beyond the bytes that the launch gives.
bool passesDynamicBytes(const Program &program, const Plan &plan, const Sighting &fault);

/// Whether the code shows that it means to take the values that a cure would rule out.
bool isMeant(Experiments &experiments, const Cure &cure);

/// A race that only the smallest counts avoid. Where a size decides the addresses, it must also be
/// the one that lays out the dynamic memory, or have to be 1.
bool racesUnlessTiny(const Cure &cure);

/// No one needs to be told that an empty problem is a special case.
bool onlyExcludesZero(const symbolic::Condition &condition);

/// The host's test that bounds the cure's input on the side that the fault needs.
std::optional<Admission> findAdmission(const Cure &cure);

} // namespace smemlint::verdict
