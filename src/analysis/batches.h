#pragma once

#include "analysis/unit_result.h"
#include "analysis/workers.h"

#include <span>

namespace smemlint::analysis {

using Emit = std::function<void(const UnitResult &)>;
/// Kernels that are analysed one after the other, and learn from each other: instances of one
/// template.
using Batch = std::span<const frontend::ParsedKernel>;

/// Moves a few instances of each template that fills several batches to the front, and counts them.
/// They are analysed first, so that no batch has to learn again what they show.
size_t movePilotsToFront(std::vector<frontend::ParsedKernel> &kernels);

/// Does not depend on the cores, so that results do not either.
std::vector<Batch> splitIntoBatches(std::span<const frontend::ParsedKernel> kernels);

/// Calls `analyse` for each batch: here while other files keep the cores busy, and else in workers.
/// `emit` gets one piece for each kernel, in their order.
void runBatches(const std::string &file, std::span<const Batch> batches,
                const std::function<void(Batch, const Emit &)> &analyse, const Emit &emit,
                const SpareCores &spare);

} // namespace smemlint::analysis
