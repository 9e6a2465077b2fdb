#include "report/names.h"

#include "smemlint/report/formats.h"

#include <llvm/Support/JSON.h>

namespace smemlint::report {

std::string displayPath(const std::string &file, const std::string &root) {
  const std::string prefix = root.ends_with('/') ? root : root + '/';
  return !root.empty() && file.starts_with(prefix) ? file.substr(prefix.size()) : file;
}

std::string validUtf8(std::string_view text) {
  return llvm::json::isUTF8(text) ? std::string(text) : llvm::json::fixUTF8(text);
}

std::string counted(size_t count, std::string_view noun) {
  return std::to_string(count) + ' ' + std::string(noun) + (count == 1 ? "" : "s");
}

std::string_view nameOf(Severity severity) { return spell(severity, kSeverityNames); }

std::string_view nameOf(KernelStatus status) { return spell(status, kStatusNames); }

std::optional<Severity> severityNamed(std::string_view name) {
  return named<Severity>(name, kSeverityNames);
}

} // namespace smemlint::report
