#pragma once

#include "smemlint/report/source_files.h"

#include <string>
#include <vector>

namespace smemlint::report {

/// Each line's `primaryLocationLineHash`, the one fingerprint that GitHub's code scanning reads.
/// Its upload action warns of a value that differs from its own.
std::vector<std::string> lineHashes(SourceFiles &sources, const std::string &file);

} // namespace smemlint::report
