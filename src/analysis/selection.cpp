#include "smemlint/analysis/analysis.h"
#include "smemlint/checks/checks.h"
#include "smemlint/support/names.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/GlobPattern.h>

namespace smemlint::analysis {
namespace {

bool globMatches(llvm::StringRef glob, llvm::StringRef text) {
  const std::optional<llvm::GlobPattern> pattern =
      llvm::expectedToOptional(llvm::GlobPattern::create(glob));
  return glob == text || (pattern && pattern->match(text));
}

std::string withoutSpaces(std::string_view text) {
  std::string squeezed(text);
  std::erase(squeezed, ' ');
  return squeezed;
}

llvm::Error unknownRule(llvm::StringRef pattern) {
  const auto nearest = std::ranges::min_element(checks::rules(), {}, [&](const checks::Rule &rule) {
    return pattern.edit_distance(rule.name);
  });
  return llvm::createStringError("unknown rule '" + pattern + "'; did you mean '" + nearest->name +
                                 "'? (--list-checks lists them)");
}

} // namespace

llvm::Expected<std::set<std::string, std::less<>>>
selectChecks(const std::vector<std::string> &lists) {
  std::set<std::string, std::less<>> selected;
  for (const checks::Rule &rule : checks::rules()) {
    if (rule.enabledByDefault) {
      selected.emplace(rule.name);
    }
  }
  const std::string joined = llvm::join(lists, ",");
  llvm::SmallVector<llvm::StringRef> patterns;
  llvm::SplitString(joined, patterns, ", \t\r\n");
  for (llvm::StringRef pattern : patterns) {
    const bool disables = pattern.consume_front("-");
    bool matched = false;
    for (const checks::Rule &rule : checks::rules()) {
      if (!globMatches(pattern, rule.name)) {
        continue;
      }
      matched = true;
      if (disables) {
        selected.erase(std::string(rule.name));
      } else {
        selected.emplace(rule.name);
      }
    }
    if (!matched) {
      return unknownRule(pattern);
    }
  }
  return selected;
}

bool kernelMatches(std::string_view glob, std::string_view name) {
  const std::string pattern = withoutSpaces(glob);
  const std::string fullName = withoutSpaces(name);
  for (llvm::StringRef rest = fullName;;) {
    const llvm::StringRef plain = withoutTemplateArguments(rest);
    if (globMatches(pattern, rest) || globMatches(pattern, plain)) {
      return true;
    }
    if (!plain.contains("::")) {
      return false;
    }
    rest = rest.split("::").second;
  }
}

} // namespace smemlint::analysis
