#pragma once

#include "smemlint/report/report.h"

namespace smemlint::checks {

/// Makes `other` part of `finding`: the lines that only it names become related places.
void absorb(Finding &finding, const Finding &other);

/// Drops repeated places, and puts the launches and then the help last.
void tidyRelated(Finding &finding);

/// For a finding inside a helper, the places that tell one caller's misuse of it from another's:
/// the other access and the call that leads to it, or else the array's declaration. They are the
/// same for all callers if the fault is the helper's own. Empty for a finding in a kernel.
std::vector<SourceLocation> callersPart(const Finding &finding);

} // namespace smemlint::checks
