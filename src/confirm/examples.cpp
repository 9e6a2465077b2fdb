#include "confirm/rules.h"

#include <algorithm>
#include <filesystem>
#include <stdexcept>

namespace smemlint::confirm {
namespace {

namespace fs = std::filesystem;

/// An installation and a build folder both have the examples at this place.
fs::path bundledExamples() {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "share/smemlint/checks";
}

} // namespace

std::vector<RuleExamples> findExamples(const Options &options) {
  const fs::path root = options.examples.empty() ? bundledExamples() : fs::path(options.examples);
  std::vector<RuleExamples> all;
  std::error_code unreadable;
  for (const fs::directory_entry &entry : fs::directory_iterator(root, unreadable)) {
    if (fs::exists(entry.path() / "bad.cu")) {
      all.push_back({entry.path().filename(), entry.path()});
    }
  }
  if (all.empty()) {
    throw std::runtime_error("no rule examples in " + root.string() + "; pass --examples");
  }
  std::ranges::sort(all, {}, &RuleExamples::rule);
  if (options.rules.empty()) {
    return all;
  }
  std::vector<RuleExamples> chosen;
  for (const std::string &rule : options.rules) {
    const auto found = std::ranges::find(all, rule, &RuleExamples::rule);
    if (found == all.end()) {
      throw std::runtime_error("unknown rule '" + rule + "': it is not in " + root.string());
    }
    chosen.push_back(*found);
  }
  return chosen;
}

} // namespace smemlint::confirm
