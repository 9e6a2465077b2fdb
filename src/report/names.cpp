#include "report/names.h"

#include "smemlint/report/formats.h"

namespace smemlint::report {

std::string displayPath(const std::string &file, const std::string &root) {
  const std::string prefix = root.ends_with('/') ? root : root + '/';
  return !root.empty() && file.starts_with(prefix) ? file.substr(prefix.size()) : file;
}

std::string_view nameOf(Severity severity) { return spell(severity, kSeverityNames); }

std::string_view nameOf(KernelStatus status) { return spell(status, kStatusNames); }

std::optional<Severity> severityNamed(std::string_view name) {
  return named<Severity>(name, kSeverityNames);
}

} // namespace smemlint::report
