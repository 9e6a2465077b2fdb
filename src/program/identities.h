#pragma once

#include "smemlint/program/slice.h"

namespace smemlint::program {

/// By instruction: whether its results can reach no branch and no address, so that all that matters
/// of them is whether two are the same.
std::vector<bool> findMereIdentities(const Graph &graph, const Slice &slice);

} // namespace smemlint::program
