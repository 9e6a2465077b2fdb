#pragma once

#include "frontend/error_log.h"

namespace smemlint::frontend {

/// nvcc hardly looks at a template until it is instantiated. This has the parse tell `log` which of
/// the templates with errors are.
void watchInstantiations(clang::Sema &sema, ErrorLog &log);

/// The function template, or member of a class template, whose body is being parsed. Null if there
/// is none, or if its errors may matter though nothing instantiates it.
const clang::FunctionDecl *patternBeingParsed(const clang::Sema &sema);

} // namespace smemlint::frontend
