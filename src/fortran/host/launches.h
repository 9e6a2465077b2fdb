#pragma once

#include "fortran/markers.h"
#include "smemlint/symbolic/launch.h"

namespace llvm {
class Module;
} // namespace llvm

namespace smemlint::fortran {

/// The launches of each kernel, by its symbol.
std::map<std::string, std::vector<symbolic::Launch>> readLaunches(llvm::Module &module,
                                                                  const Symbols &symbols);

} // namespace smemlint::fortran
