#pragma once

#include "host/interpreter/sightings.h"

#include <llvm/ADT/MapVector.h>

namespace smemlint::host {

/// The distinct launches of each kernel. They cover all of its sightings, and name the gaps.
llvm::MapVector<Function *, std::vector<Launch>> launchesByKernel(const Sightings &sightings,
                                                                  Terms &terms, HostCode &code);

} // namespace smemlint::host
