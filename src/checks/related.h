#pragma once

#include "smemlint/report/report.h"

namespace smemlint::checks {

/// Makes `other` part of `finding`: the lines that only it names become related places.
void absorb(Finding &finding, const Finding &other);

/// Drops repeated places, and puts the launches and then the help last.
void tidyRelated(Finding &finding);

} // namespace smemlint::checks
