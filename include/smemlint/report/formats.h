#pragma once

#include "smemlint/report/report.h"

#include <llvm/Support/Error.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace smemlint::report {

struct RuleInfo {
  std::string_view name;
  std::string_view summary;
  std::string_view page;
  bool enabledByDefault = true;
};

/// A report's paths are absolute. Those below `root` are written relative to it.
struct FormatOptions {
  std::string root;
  bool colour = false;          ///< These two are for text.
  bool explainUnproved = false; ///< Say why each kernel that is not proved is not.
  std::string_view version;     ///< These three are for SARIF and HTML.
  std::vector<RuleInfo> rules;
  std::string shortfall; ///< Why the job was not done; empty if it was.
};

/// Findings with their source lines, kernels that were not fully checked, and a closing count.
std::string toText(const Report &report, const FormatOptions &options);

/// Holds all of the report, fingerprints and fixes too. Bytes that are not UTF-8 become U+FFFD.
std::string toJson(const Report &report, const FormatOptions &options);

/// Reads what toJson wrote, and resolves relative paths against `root`.
llvm::Expected<Report> fromJson(std::string_view text, const std::string &root);

/// SARIF 2.1.0. Fingerprints become `partialFingerprints`, and every fix is offered.
std::string toSarif(const Report &report, const FormatOptions &options);

/// One page that needs no other file: the findings with their source and pictures, and the kernels.
std::string toHtml(const Report &report, const FormatOptions &options);

/// `file` relative to `root` if it lies below it, else unchanged.
std::string displayPath(const std::string &file, const std::string &root);

/// Replaces bytes that are not UTF-8 with U+FFFD.
std::string validUtf8(std::string_view text);
/// Replaces control characters too.
std::string printable(std::string_view text);
/// "1 file", "2 files".
std::string counted(size_t count, std::string_view noun);

std::string_view nameOf(Severity severity);
std::string_view nameOf(KernelStatus status);
std::optional<Severity> severityNamed(std::string_view name);

} // namespace smemlint::report
