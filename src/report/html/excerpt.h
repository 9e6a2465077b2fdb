#pragma once

#include "report/html/markup.h"
#include "smemlint/report/report.h"
#include "smemlint/report/source_files.h"

namespace smemlint::report {

/// The lines that a finding names, with a few around them, and each note below its line.
void writeExcerpt(Markup &html, const Finding &finding, SourceFiles &sources,
                  const std::string &root);

} // namespace smemlint::report
