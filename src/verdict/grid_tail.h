#pragma once

#include "verdict/experiments.h"

namespace smemlint::verdict {

/// What an unwritten read shows in a kernel that tests a thread's index in the whole grid against
/// an argument. Such a test expects a ragged tail, whatever the block is.
struct GridTail {
  Input length;
  /// The fault in a last block that has some work. Otherwise only a block with none shows it.
  std::optional<Experiments::Result> ragged;
};

/// Nothing unless one argument decides whether the last block has work, and so the fault.
std::optional<GridTail> findGridTail(Experiments &experiments, const Outcome &outcome,
                                     const Sighting &fault);

} // namespace smemlint::verdict
