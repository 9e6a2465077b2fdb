#pragma once

#include "smemlint/report/report.h"
#include "smemlint/workflow/files.h"

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace smemlint::workflow {

/// The rule whose fix is a guard. Only the author knows what the program should do with an input
/// that it turns away, so it is offered but never made.
inline constexpr std::string_view kUnguardedSizeRule = "unguarded-size";

/// Analyses the translation units that read any of `files`, with `patches` in place of what those
/// files hold. Unset if it was cancelled.
using Reanalyse = std::function<std::optional<Report>(const std::set<std::string> &files,
                                                      const Buffers &patches)>;

/// What `--fix` would write.
struct Repairs {
  Buffers originals; ///< The texts that were patched.
  Buffers texts;
  std::vector<Finding>
      findings; ///< Each with the one fix that was made for it, or none if another's served.
};

/// Writes no file if one of them has changed since it was patched.
llvm::Error writeRepairs(const Repairs &repairs);

/// Tries candidate fixes on patched text. A fix passes if its finding goes, no finding or compile
/// error comes, no kernel is checked less than before, and none loses its proof.
class FixVerifier {
public:
  /// `buffers` are the unsaved texts that the findings refer to.
  FixVerifier(Reanalyse reanalyse, Buffers buffers);

  /// The first of the finding's fixes that passes on its own.
  std::optional<Fix> verify(const Finding &finding);

  /// Fixes as many findings as pass together.
  Repairs repair(const std::vector<Finding> &findings);

private:
  /// The report after `edits`, if they pass as a fix for all of `fixed`, the last being new.
  std::optional<Report> attempt(const std::vector<Edit> &edits, const Fix &latest,
                                const std::vector<Finding> &fixed);

  Reanalyse reanalyse_;
  Buffers buffers_;
  std::map<std::set<std::string>, Report> before_;
};

} // namespace smemlint::workflow
