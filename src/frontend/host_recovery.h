#pragma once

#include "frontend/error_log.h"

namespace clang {
class FunctionDecl;
} // namespace clang

namespace smemlint::frontend {

/// Puts back what launches depend on, in a host function that Clang has just parsed or instantiated
/// with errors: the variables that dropped code may have changed, and the kernels that it names.
void recoverHostFunction(clang::FunctionDecl &function, const std::vector<CompileError> &errors,
                         clang::Sema &sema);

/// Clang takes `typedef Missing T` for `int`. This makes the aliases of that kind in the current
/// scope name an incomplete type instead, so that no size or template instance comes of them.
void poisonBrokenAliases(clang::Sema &sema);

} // namespace smemlint::frontend
