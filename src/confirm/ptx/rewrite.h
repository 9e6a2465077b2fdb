#pragma once

#include "confirm/ptx/outline.h"
#include "confirm/witness_block.h"

#include <chrono>
#include <functional>

namespace smemlint::confirm::ptx {

/// Makes every kernel run only the witness's block, with the rest of its cluster, and trap in any
/// loop that is still going after `limit`.
void confine(Module &module, const WitnessBlock &block, std::chrono::milliseconds limit);

/// Gives each `extern __shared__` array `bytes` of its own. False if no kernel has two.
bool separateExternArrays(Module &module, unsigned long bytes);

/// Whether the statement on a source line holds a `return`.
using ReturnTest = std::function<bool(const Place &)>;

/// Puts guard cells after each shared array, and calls monitor.cuh before each shared access and
/// each synchronisation. Returns the places of the sites that those calls pass, by number.
std::vector<Places> instrument(Module &module, const ReturnTest &returns);

/// Whether a function of the program's own both swaps and fences. racecheck knows nothing of the
/// order that a lock gives, and reports its holders as racing.
bool takesLock(const Module &module);

} // namespace smemlint::confirm::ptx
