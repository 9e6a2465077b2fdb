#pragma once

#include "checks/fault.h"

#include <string>

namespace smemlint::checks {

/// The barrier that would order two accesses, and where it belongs if that is known.
struct MissingOrder {
  std::string barrier;
  SourceLocation location;
};

/// Gives the finding a picture of the threads' order, if its event is one of order.
void drawTimeline(const Kernel &kernel, Fault &fault, const MissingOrder &missing = {});

/// Gives the finding a picture of memory, if its event is one of addresses or sizes.
void drawLayout(const Kernel &kernel, Fault &fault);

} // namespace smemlint::checks
