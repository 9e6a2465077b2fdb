#pragma once

#include "frontend/source_edits.h"

namespace clang {
class Diagnostic;
class FunctionDecl;
class Sema;
} // namespace clang

/// Where Clang rejects what nvcc accepts, these rewrite the text in memory to say what nvcc takes
/// it for. The file is then parsed again. Clang's own fix-its do not serve: most of these errors
/// come with none, and others come with a guess that changes what the code means.
namespace smemlint::frontend {

/// Looks at an error, or at a note that belongs to one, for a matter of syntax.
void repairSyntax(const clang::Diagnostic &diagnostic, clang::Sema &sema, SourceEdits &edits);

/// Likewise, for a matter of `__host__` and `__device__`.
void repairExecutionSpace(const clang::Diagnostic &diagnostic, clang::Sema &sema,
                          SourceEdits &edits);

/// Gives a definition the `__device__` that only its declaration has. Clang sees two functions.
/// Returns whether it made an edit.
bool repairDefinition(const clang::FunctionDecl &definition, clang::Sema &sema, SourceEdits &edits);

} // namespace smemlint::frontend
