#pragma once

#include "smemlint/report/report.h"
#include "smemlint/workflow/files.h"

#include <llvm/Support/raw_ostream.h>

#include <cstdio>
#include <functional>
#include <optional>
#include <set>
#include <string>

namespace smemlint::lsp {

using IsCancelled = std::function<bool()>;

/// Findings are shown after a quick pass, which leaves out the proofs, and again after a thorough
/// one.
enum class Pass : uint8_t { Quick, Thorough };

/// The outcome for one open file. Whatever kept it from being analysed is a fatal error.
struct Lint {
  Report report;
  std::set<std::string> dependencies;
  bool isFinal = true; ///< If not, a thorough pass follows.
  /// A fix for one of the report's findings that has passed a second analysis.
  std::function<std::optional<Fix>(const Finding &, const IsCancelled &)> verifiedFix;
};

/// Called on one thread, a file at a time. What it returns once cancelled is dropped.
using Linter = std::function<Lint(const std::string &file, const workflow::Buffers &unsaved,
                                  Pass pass, const IsCancelled &isCancelled)>;

/// Speaks the Language Server Protocol until `exit` or the end of the input. Returns the
/// protocol's exit status: 0 after a `shutdown`, else 1.
int serve(std::FILE *in, llvm::raw_ostream &out, const Linter &linter, llvm::StringRef version);

} // namespace smemlint::lsp
