#include "report/names.h"
#include "report/remarks.h"
#include "report/snippet.h"
#include "smemlint/report/formats.h"
#include "smemlint/report/overview.h"
#include "smemlint/report/source_files.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace smemlint::report {
namespace {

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

class TextWriter {
public:
  explicit TextWriter(const FormatOptions &options) : options_(options) {}

  std::string write(const Report &report) {
    for (const InputError &error : report.errors) {
      if (error.fatal) {
        writeLine(error.location, "fatal error", kRed, error.message);
      }
    }
    writeRemarks(remarksOnErrors(report.errors));
    writeRemarks(remarksOnKernels(report.kernels, options_.explainUnproved));
    const std::vector<const Finding *> guessed = restingOnInferredLaunches(report);
    for (const Finding &finding : report.findings) {
      writeFinding(finding);
      if (llvm::is_contained(guessed, &finding)) {
        writeLine(finding.location, "note", kCyan, explainInferredLaunch(finding));
      }
    }
    return text_ + summarize(report) + '\n';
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

  void writeRemarks(const std::vector<Remark> &remarks) {
    for (const Remark &remark : remarks) {
      writeLine(remark.location, "remark", kBlue, remark.message);
      writeRelated(remark.notes);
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
