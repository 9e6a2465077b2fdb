#include "report/names.h"
#include "report/snippet.h"
#include "smemlint/report/formats.h"
#include "smemlint/report/source_files.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace smemlint::report {
namespace {

constexpr unsigned kErrorsShownPerFile = 5;
constexpr size_t kAccessesShownPerFinding = 8;
constexpr size_t kGutterWidth = 5;

// Select Graphic Rendition codes, as Clang uses them.
constexpr std::string_view kBold = "1";
constexpr std::string_view kRed = "1;31";
constexpr std::string_view kGreen = "1;32";
constexpr std::string_view kBlue = "1;34";
constexpr std::string_view kMagenta = "1;35";
constexpr std::string_view kCyan = "1;36";
constexpr std::array<std::string_view, 3> kSeverityColours{kCyan, kMagenta, kRed};

std::string counted(size_t count, std::string_view noun) {
  return std::to_string(count) + ' ' + std::string(noun) + (count == 1 ? "" : "s");
}

std::string summary(const Report &report) {
  std::vector<std::string> statuses;
  for (const KernelStatus status : {KernelStatus::Checked, KernelStatus::Partial,
                                    KernelStatus::Uninstantiated, KernelStatus::Skipped}) {
    if (const auto count = std::ranges::count(report.kernels, status, &KernelReport::status)) {
      statuses.push_back(std::to_string(count) + ' ' + std::string(nameOf(status)));
    }
  }
  std::vector<std::string> findings;
  for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note}) {
    if (const auto count = std::ranges::count(report.findings, severity, &Finding::severity)) {
      findings.push_back(counted(count, nameOf(severity)));
    }
  }
  const auto failures = std::ranges::count(report.errors, true, &InputError::fatal);
  return counted(report.files, "file") +
         (failures == 0 ? "" : " (" + std::to_string(failures) + " failed)") + ", " +
         counted(report.kernels.size(), "kernel") +
         (statuses.empty() ? "" : " (" + llvm::join(statuses, ", ") + ')') + ", " +
         (findings.empty() ? "no findings" : llvm::join(findings, ", "));
}

std::string_view verdict(KernelStatus status) {
  switch (status) {
  case KernelStatus::Partial:
    return "was only partly checked";
  case KernelStatus::Uninstantiated:
    return "is uninstantiated";
  default:
    return "was skipped";
  }
}

class TextWriter {
public:
  explicit TextWriter(const FormatOptions &options) : options_(options) {}

  std::string write(const Report &report) {
    writeErrors(report.errors);
    writeUncheckedKernels(report.kernels);
    for (const Finding &finding : report.findings) {
      writeFinding(finding);
    }
    return text_ + summary(report) + '\n';
  }

private:
  [[nodiscard]] std::string painted(std::string_view colour, std::string_view text) const {
    return options_.colour ? "\033[" + std::string(colour) + 'm' + printable(text) + "\033[0m"
                           : printable(text);
  }

  [[nodiscard]] std::string spell(const SourceLocation &location) const {
    std::string place =
        location.file.empty() ? "smemlint" : displayPath(location.file, options_.root);
    if (location.line != 0) {
      place += ':' + std::to_string(location.line);
      if (location.column != 0) {
        place += ':' + std::to_string(location.column);
      }
    }
    return place + ':';
  }

  void writeLine(const SourceLocation &location, std::string_view label, std::string_view colour,
                 const std::string &message, bool emphasised = false) {
    text_ += painted(kBold, spell(location)) + ' ' + painted(colour, std::string(label) + ':') +
             ' ' + (emphasised ? painted(kBold, message) : printable(message)) + '\n';
  }

  void writeSource(const SourceLocation &location) {
    const std::optional<std::string_view> line = sources_.line(location.file, location.line);
    if (!line) {
      return;
    }
    const Snippet snippet = makeSnippet(*line, location.column);
    std::string gutter = std::to_string(location.line);
    gutter.insert(0, kGutterWidth - std::min(kGutterWidth, gutter.size()), ' ');
    text_ += gutter + " | " + snippet.text + '\n';
    if (!snippet.mark.empty()) {
      text_ += std::string(gutter.size(), ' ') + " | " + painted(kGreen, snippet.mark) + '\n';
    }
  }

  void writeFinding(const Finding &finding) {
    writeLine(finding.location, nameOf(finding.severity),
              report::spell(finding.severity, kSeverityColours),
              finding.message + " [" + finding.rule + ']', /*emphasised=*/true);
    writeSource(finding.location);
    const bool isInstance = finding.kernel.find('<') != std::string::npos;
    if (isInstance && finding.message.find(finding.kernel) == std::string::npos) {
      writeLine(finding.location, "note", kCyan, "in the instance '" + finding.kernel + "'");
    }
    writeRelated(finding.related);
  }

  /// An unrolled computation has dozens of accesses, which would bury the launch and the help.
  void writeRelated(const std::vector<RelatedPlace> &related) {
    using Role = RelatedPlace::Role;
    const size_t total = std::ranges::count(related, Role::Access, &RelatedPlace::role);
    size_t accesses = 0;
    for (const RelatedPlace &place : related) {
      const bool isAccess = place.role == Role::Access;
      accesses += isAccess ? 1 : 0;
      if (accesses <= kAccessesShownPerFinding || (!isAccess && place.role != Role::Caller)) {
        const bool help = place.role == Role::Help;
        writeLine(place.location, help ? "help" : "note", help ? kGreen : kCyan, place.message);
      } else if (isAccess && accesses == kAccessesShownPerFinding + 1) {
        writeLine(place.location, "note", kCyan,
                  counted(total - kAccessesShownPerFinding, "more place") +
                      ", from here on; --format=json lists all");
      }
    }
  }

  void writeErrors(const std::vector<InputError> &errors) {
    std::map<std::string, unsigned> counts;
    for (const InputError &error : errors) {
      if (error.fatal) {
        writeLine(error.location, "fatal error", kRed, error.message);
      } else if (++counts[error.location.file] <= kErrorsShownPerFile) {
        writeLine(error.location, "remark", kBlue, "does not compile: " + error.message);
      }
    }
    for (const auto &[file, count] : counts) {
      if (count > kErrorsShownPerFile) {
        writeLine({file}, "remark", kBlue,
                  counted(count - kErrorsShownPerFile, "more compile error") +
                      "; --format=json lists all");
      }
    }
  }

  /// Instances of one template that fell short in the same way share a line.
  void writeUncheckedKernels(const std::vector<KernelReport> &kernels) {
    std::map<std::tuple<SourceLocation, KernelStatus, std::string>, std::vector<std::string>>
        groups;
    for (const KernelReport &kernel : kernels) {
      if (kernel.status != KernelStatus::Checked) {
        groups[{kernel.location, kernel.status, kernel.reason}].push_back(kernel.name);
      }
    }
    for (const auto &[key, names] : groups) {
      const auto &[location, status, reason] = key;
      const std::string others =
          names.size() == 1 ? "" : "(and " + counted(names.size() - 1, "other instance") + ") ";
      writeLine(location, "remark", kBlue,
                "kernel '" + names.front() + "' " + others + std::string(verdict(status)) +
                    (reason.empty() ? "" : ": " + reason));
    }
  }

  const FormatOptions &options_;
  SourceFiles sources_;
  std::string text_;
};

} // namespace

std::string toText(const Report &report, const FormatOptions &options) {
  return TextWriter(options).write(report);
}

} // namespace smemlint::report
