#pragma once

#include "host/interpreter/sightings.h"

namespace smemlint::host {

/// The launch that a sighting shows, with only the expressions and guards that it needs. It admits
/// all that the sighting does. `earlierOptIn` is what other entry points ask for, or kNothing.
Launch summarise(const Sighting &sighting, TermId earlierOptIn, Terms &terms, HostCode &code);

} // namespace smemlint::host
