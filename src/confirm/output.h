#pragma once

#include "confirm/toolchain.h"
#include "confirm/verdict.h"

#include <string>
#include <vector>

namespace smemlint::confirm {

std::string formatTable(const std::vector<Result> &results, const Toolchain &tools);
std::string formatJson(const std::vector<Result> &results, const Toolchain &tools);

/// Throws std::runtime_error unless the file is a JSON or SARIF report.
void checkReport(const std::string &path);

/// Adds each verdict to its finding in a JSON or SARIF report, and replaces the file in one step.
/// Throws std::runtime_error if the report holds none of the findings.
void annotateReport(const std::string &path, const std::vector<Result> &results,
                    const Toolchain &tools);

} // namespace smemlint::confirm
