#pragma once

#include <vector>

namespace llvm {
class DILocation;
class Function;
class Module;
} // namespace llvm

/// Julia tests each subscript, and throws if it is wrong. A path that only throws is one that
/// smemlint assumes is not taken, so the tests would hide the very overruns that they catch.
namespace smemlint::modules::julia {

/// Removes the runtime's bookkeeping, and sets each test of a subscript aside. Call it before
/// inlining. Returns the subscripts that Julia found to be always wrong, and compiled no access
/// for.
std::vector<const llvm::DILocation *> detachBoundsChecks(llvm::Module &module);

/// Once calls are inlined, makes each test part of the shared access that it guarded. One that
/// guarded other memory becomes an assumption.
void attachBoundsChecks(llvm::Function &kernel);

} // namespace smemlint::modules::julia
