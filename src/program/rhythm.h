#pragma once

#include "smemlint/program/loop_shapes.h"

namespace smemlint::program {

/// Sets `period` and `tripsDiffer`, from how the loop's counters reach its shared addresses and the
/// branches around them.
void findRhythm(const Graph &graph, uint32_t loop, LoopShape &shape);

} // namespace smemlint::program
