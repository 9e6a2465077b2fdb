#pragma once

#include <functional>

namespace clang {
class Sema;
} // namespace clang

namespace smemlint::frontend {

/// Asks `isDoomed` now and then while templates are instantiated. Once it says that the file will
/// be parsed again, the instances that are still to come are dropped, and `cutShort` is set.
void cutShortIf(clang::Sema &sema, std::function<bool()> isDoomed, bool &cutShort);

} // namespace smemlint::frontend
