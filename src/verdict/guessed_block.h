#pragma once

#include "verdict/cures.h"

// Whether a fault is the kernel's own, or only that of a block which had to be guessed.

namespace smemlint::verdict {

/// Whether a block with half or twice a guessed side shows no fault at all.
bool otherSideFits(Experiments &experiments, const Plan &plan, const Sighting &sighting);
/// Whether another guess at the block never shows the fault.
bool otherShapeIsClean(Experiments &experiments, const Explorer &explorer, const Plan &plan,
                       const Sighting &sighting);
/// With no launch in sight, only the size of a static array makes a condition worth a note.
bool isMereRelation(const Cure &cure);
/// Whether ending a loop sooner leaves no race at all. Sizes that do not fit the block would show
/// within one trip too.
bool racesOnlyAcrossTrips(const Cure &cure);
/// Two statements store to one cell, as where the parts of a buffer are smaller than the block.
bool overlapsOtherStore(const Sighting &fault);
/// Whether the fault goes when one argument is the number of threads, a lone right value.
bool takesBlockAsArgument(Experiments &experiments, const Experiments::Result &witness,
                          std::span<const Input> inputs);

} // namespace smemlint::verdict
