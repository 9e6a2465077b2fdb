#pragma once

#include "frontend/device_code.h"

namespace clang {
class ASTContext;
class DeclContext;
class VarDecl;
} // namespace clang

namespace smemlint::frontend {

class RemovedCode;

/// Whether a variable is declared `__device__` or `__constant__`, so that the host can name it.
bool isDeviceSymbol(const clang::VarDecl &variable);

/// Adds the user's device symbols in and below `scope` that have an initialiser.
void collectDeviceSymbols(const clang::DeclContext &scope, DeclSet &symbols);

/// Of the global variables among `parts`, those that hold their initialisers whenever a kernel
/// runs. Unless one is constant, that takes `seesEveryUse`: no other file or program can name it,
/// and no code was lost to an error.
DeclSet findFixedVariables(const DeclSet &parts, clang::ASTContext &context,
                           const RemovedCode &removed, bool seesEveryUse);

} // namespace smemlint::frontend
