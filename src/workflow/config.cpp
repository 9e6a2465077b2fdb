#include "smemlint/workflow/config.h"

#include "smemlint/workflow/files.h"

#include <llvm/ADT/STLExtras.h>

namespace smemlint::workflow {

ConfigFinder::ConfigFinder(std::vector<std::string> rules, std::string forcedPath)
    : rules_(std::move(rules)), forcedPath_(std::move(forcedPath)), byPath_{{"", Config{}}} {}

llvm::Expected<const Config *> ConfigFinder::find(llvm::StringRef file) {
  const std::string path = forcedPath_.empty() ? findAbove(file, kConfigName) : forcedPath_;
  if (!byPath_.contains(path)) {
    auto text = readFile(path);
    if (!text) {
      return text.takeError();
    }
    auto config = parseConfig(*text, path, rules_);
    if (!config) {
      return config.takeError();
    }
    byPath_.emplace(path, std::move(*config));
  }
  return &byPath_.at(path);
}

llvm::Error applyConfig(Report &report, ConfigFinder &configs) {
  std::string firstError;
  const Config none;
  const auto configOf = [&](const SourceLocation &location) -> const Config & {
    auto config = configs.find(location.file);
    if (config) {
      return **config;
    }
    const std::string message = llvm::toString(config.takeError());
    firstError = firstError.empty() ? message : firstError;
    return none;
  };
  const auto isExcluded = [&](const SourceLocation &at) {
    return configOf(at).excluded.contains(at.file);
  };
  const auto liesInExcluded = [&](const auto &item) { return isExcluded(item.location); };
  std::erase_if(report.findings, liesInExcluded);
  std::erase_if(report.kernels, liesInExcluded);
  for (Finding &finding : report.findings) {
    const auto &severities = configOf(finding.location).severities;
    if (const auto severity = severities.find(finding.rule); severity != severities.end()) {
      finding.severity = severity->second;
    }
    std::erase_if(finding.fixes, [&](const Fix &fix) {
      return llvm::any_of(fix.edits, [&](const Edit &edit) { return isExcluded(edit.begin); });
    });
  }
  return firstError.empty() ? llvm::Error::success() : llvm::createStringError(firstError);
}

} // namespace smemlint::workflow
