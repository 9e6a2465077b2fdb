#pragma once

#include "smemlint/report/report.h"
#include "smemlint/workflow/files.h"

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace smemlint::workflow {

/// The rule of the findings that Suppressions::unused makes.
inline constexpr std::string_view kUnusedNolintRule = "unused-nolint";

/// NOLINT, NOLINTNEXTLINE, NOLINTBEGIN and NOLINTEND comments, as clang-tidy reads them.
class Suppressions {
public:
  /// A comment that names none of `rules` is left to other tools.
  Suppressions(std::vector<std::string> rules, const Buffers &buffers);

  /// Removes the findings that a comment covers at any of their accesses. A NOLINTBEGIN with no
  /// end covers nothing, and adds an error to the report.
  void apply(Report &report);

  /// After apply: a finding for each comment in `files` that names an enabled rule and hid
  /// nothing. Files with a kernel that was not fully checked are passed over.
  std::vector<Finding> unused(const Report &report, const std::set<std::string> &files,
                              const std::set<std::string, std::less<>> &enabled);

  /// One rule or glob of one comment.
  struct Entry {
    SourceLocation location;
    std::string directive;
    std::string glob;
    unsigned firstLine = 0;
    unsigned lastLine = 0; ///< 0 if a NOLINTBEGIN has no end.
    bool used = false;
  };

private:
  std::vector<Entry> &entriesOf(const std::string &file);
  bool covers(const Finding &finding);

  std::vector<std::string> rules_;
  const Buffers &buffers_;
  std::map<std::string, std::vector<Entry>> entries_;
};

} // namespace smemlint::workflow
