#pragma once

#include "smemlint/report/report.h"
#include "smemlint/workflow/files.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <set>
#include <string>

namespace smemlint::workflow {

/// Where the text and the names that go into fingerprints come from.
struct Checkout {
  std::string root; ///< Paths are relative to it, for files that are in no git repository.
  Buffers buffers;
};

/// Gives each finding a fingerprint that depends on neither line numbers nor the checkout's path.
void addFingerprints(Report &report, const Checkout &checkout);

/// The findings, and the kernels that could not be checked, that a project already knows of.
class Baseline {
public:
  /// Accepts everything in `report`.
  void add(const Report &report, const Checkout &checkout);

  /// Accepts everything in the text of a baseline file. An error names `path`.
  llvm::Error read(llvm::StringRef text, llvm::StringRef path);

  /// Removes the findings all of whose accesses are known, and returns their number.
  size_t removeKnownFindings(Report &report, const Checkout &checkout) const;

  /// Whether the kernel was in this state, or a worse one, before.
  [[nodiscard]] bool knows(const KernelReport &kernel, const Checkout &checkout) const;

private:
  [[nodiscard]] std::vector<bool> knownFindings(const std::vector<Finding> &findings,
                                                const Checkout &checkout) const;

  std::set<std::string> fingerprints_;
  bool fromFirstRelease_ = false; ///< It was read from a file that 0.1.0 wrote.
};

/// The text of a baseline file that accepts everything in `report`. It lists the kernels that are
/// checked but not proved only `withUnproved`.
std::string toBaselineFile(const Report &report, const Checkout &checkout,
                           bool withUnproved = false);

} // namespace smemlint::workflow
