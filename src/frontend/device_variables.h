#pragma once

#include "frontend/device_code.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace smemlint::frontend {

class RemovedCode;

/// Of the global variables among `parts`, those that hold their initialisers whenever a kernel
/// runs. Unless one is constant, that takes `seesEveryUse`: no other file or program can name it,
/// and no code was lost to an error.
DeclSet findFixedVariables(const DeclSet &parts, clang::ASTContext &context,
                           const RemovedCode &removed, bool seesEveryUse);

} // namespace smemlint::frontend
