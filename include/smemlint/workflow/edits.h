#pragma once

#include "smemlint/report/report.h"
#include "smemlint/workflow/files.h"

#include <optional>
#include <vector>

namespace smemlint::workflow {

/// The new text of each edited file, with its own line ends. An edit that is given twice counts
/// once. Unset if a file cannot be read, or edits overlap or lie outside it.
std::optional<Buffers> applyEdits(std::vector<Edit> edits, const Buffers &buffers);

/// The line on which `place` lies once the edits are made.
unsigned lineAfter(const std::vector<Edit> &edits, const SourceLocation &place);

} // namespace smemlint::workflow
