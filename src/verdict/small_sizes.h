#pragma once

#include "verdict/experiments.h"

namespace smemlint::verdict {

/// Whether a fault is there even when every size is small. Then inputs that there is no budget to
/// try are not likely to excuse it.
bool showsAtSmallSizes(Experiments &experiments, Explorer &explorer,
                       const Experiments::Result &witness);

} // namespace smemlint::verdict
