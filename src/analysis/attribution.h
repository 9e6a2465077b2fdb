#pragma once

#include "smemlint/frontend/parse.h"

namespace smemlint::analysis {

/// Marks as a library's the frames in excluded and third-party files, wherever the user's own code
/// is among a site's frames, so that findings point at that code.
void attributeToUser(program::Program &program, const frontend::ParseRequest &request);

} // namespace smemlint::analysis
