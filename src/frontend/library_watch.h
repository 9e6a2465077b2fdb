#pragma once

#include "frontend/compiler_macros.h"

#include <clang/Lex/Preprocessor.h>

namespace smemlint::frontend {

/// Sets `noticed` if the project's preprocessing could tell that the toolkit's libraries were read
/// before it: it sets one of their options, or asks for a macro of theirs that it has not included.
void watchLibraries(clang::Preprocessor &preprocessor, const CompilerIdentity &identity,
                    bool &noticed);

} // namespace smemlint::frontend
