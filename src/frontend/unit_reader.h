#pragma once

#include "frontend/finished_parse.h"

namespace smemlint::frontend {

/// Fills in the kernels, module, findings and host facts of `unit`.
void readUnit(const FinishedParse &parse, ParsedUnit &unit);

} // namespace smemlint::frontend
