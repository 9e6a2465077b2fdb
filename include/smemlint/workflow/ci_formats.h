#pragma once

#include "smemlint/report/report.h"

#include <string>

namespace smemlint::workflow {

/// GitHub Actions workflow commands. Paths below `root` are written relative to it.
std::string toGithub(const Report &report, const std::string &root);

/// A GitLab Code Quality report. The findings must have their fingerprints.
std::string toGitlab(const Report &report, const std::string &root);

} // namespace smemlint::workflow
