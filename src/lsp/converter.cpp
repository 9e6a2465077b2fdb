#include "lsp/converter.h"

#include "smemlint/report/formats.h"
#include "smemlint/report/overview.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/LSP/Protocol.h>

namespace smemlint::lsp {
namespace {

using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;
using report::validUtf8;

int protocolSeverity(Severity severity) {
  using llvm::lsp::DiagnosticSeverity;
  if (severity == Severity::Note) {
    return static_cast<int>(DiagnosticSeverity::Information);
  }
  return static_cast<int>(severity == Severity::Error ? DiagnosticSeverity::Error
                                                      : DiagnosticSeverity::Warning);
}

std::string verdictOn(const report::SourceKernel &kernel) {
  if (!kernel.faults.empty()) {
    return report::counted(kernel.faults.size(), "fault");
  }
  const std::vector<std::string> conditions = kernel.conditions();
  const bool isConditional = kernel.coverage == report::Coverage::Proved && !conditions.empty();
  return std::string(report::describe(kernel.coverage)) +
         (isConditional ? " for " + llvm::join(conditions, " and ") : "");
}

} // namespace

Converter::Converter(const workflow::Buffers &texts, std::map<std::string, std::string> uris)
    : uris_(std::move(uris)) {
  for (const auto &[file, text] : texts) {
    sources_.add(file, text);
  }
}

std::string Converter::uri(const std::string &file) const {
  if (const auto open = uris_.find(file); open != uris_.end()) {
    return open->second;
  }
  const auto made = llvm::expectedToOptional(llvm::lsp::URIForFile::fromFile(file));
  return made ? made->uri().str() : "";
}

Value Converter::position(const SourceLocation &location) {
  const unsigned column = location.column == 0 ? 1 : sources_.utf16Column(location);
  return Object{{"line", std::max(location.line, 1U) - 1}, {"character", column - 1}};
}

Value Converter::statementRange(const SourceLocation &start) {
  const llvm::StringRef line = sources_.line(start.file, start.line).value_or("");
  const unsigned column = std::max(start.column, 1U);
  const size_t length = line.substr(column - 1).split(';').first.split("//").first.rtrim().size();
  const SourceLocation end{start.file, start.line, static_cast<unsigned>(column + length)};
  return Object{{"start", position(start)}, {"end", position(end)}};
}

Value Converter::diagnostic(const Finding &finding) {
  Array related;
  for (const RelatedPlace &place : finding.related) {
    const SourceLocation &at = place.location.file.empty() ? finding.location : place.location;
    related.push_back(
        Object{{"location", Object{{"uri", uri(at.file)}, {"range", statementRange(at)}}},
               {"message", validUtf8(place.message)}});
  }
  return Object{{"range", statementRange(finding.location)},
                {"severity", protocolSeverity(finding.severity)},
                {"code", finding.rule},
                {"source", "smemlint"},
                {"message", validUtf8(finding.message)},
                {"relatedInformation", std::move(related)}};
}

Value Converter::codeAction(const Finding &finding, const Fix &fix) {
  Object changes;
  for (const Edit &edit : fix.edits) {
    Value &edits = changes.try_emplace(uri(edit.begin.file), Array{}).first->second;
    edits.getAsArray()->push_back(
        Object{{"range", Object{{"start", position(edit.begin)}, {"end", position(edit.end)}}},
               {"newText", validUtf8(edit.text)}});
  }
  return Object{{"title", validUtf8(fix.title)},
                {"kind", "quickfix"},
                {"isPreferred", true},
                {"diagnostics", Array{diagnostic(finding)}},
                {"edit", Object{{"changes", std::move(changes)}}}};
}

Array Converter::lenses(const Report &report, const std::string &file) {
  Array lenses;
  for (const report::SourceKernel &kernel : report::sourceKernels(report)) {
    if (kernel.location.file == file && (kernel.usesShared || !kernel.faults.empty())) {
      // With no command to run, an editor shows a lens as plain text.
      lenses.push_back(
          Object{{"range", statementRange(kernel.location)},
                 {"command", Object{{"title", validUtf8("smemlint: " + verdictOn(kernel))},
                                    {"command", ""}}}});
    }
  }
  return lenses;
}

std::vector<Finding> findingsToShow(const Report &report, const std::string &openFile) {
  std::vector<Finding> shown;
  for (const Finding &finding : report.findings) {
    shown.push_back(report::atCallingPlace(finding));
    if (shown.back().location.file != finding.location.file) {
      shown.push_back(finding);
    }
  }
  for (const KernelReport &kernel : report.kernels) {
    const bool skipped = kernel.status == KernelStatus::Skipped;
    if (kernel.location.file == openFile && (skipped || kernel.status == KernelStatus::Partial)) {
      shown.push_back({.rule = skipped ? "kernel-skipped" : "kernel-partial",
                       .severity = Severity::Note,
                       .message = "'" + kernel.name + "' was " +
                                  (skipped ? "not analysed: " : "checked in part: ") +
                                  kernel.reason,
                       .location = kernel.location});
    }
  }
  // Compile errors are clangd's to show.
  for (const InputError &error : report.errors) {
    if (error.fatal) {
      shown.push_back(
          {.rule = "file-skipped", .message = error.message, .location = {openFile, 1, 1}});
    }
  }
  return shown;
}

} // namespace smemlint::lsp
