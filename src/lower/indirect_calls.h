#pragma once

#include "smemlint/support/limit.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <vector>

namespace llvm {
class Function;
} // namespace llvm

namespace smemlint::lower {

class SourceIndex;

/// Turns each call through a pointer into a choice among direct calls of its possible targets,
/// if `accepts` each of them. The call stays as the last choice unless the targets are surely all.
/// Returns whether anything has changed.
bool expandIndirectCalls(llvm::Function &kernel, const SourceIndex &sources,
                         llvm::function_ref<bool(llvm::Function &)> accepts);

/// A limit for each call through a pointer that is left.
std::vector<Limit> indirectCallLimits(const llvm::Function &kernel, SourceIndex &sources);

/// The number that stands for a function's address in a Program. It is never 0.
uint64_t addressOf(const llvm::Function &function);

} // namespace smemlint::lower
