#pragma once

#include <optional>

namespace clang {
class FunctionDecl;
} // namespace clang

namespace smemlint::frontend {

/// Whether a function or a template touches shared memory or a barrier, as far as its source shows.
/// Unset if that depends on code which cannot be seen.
std::optional<bool> usesSharedMemory(const clang::FunctionDecl &kernel);

} // namespace smemlint::frontend
