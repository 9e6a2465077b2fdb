#include "smemlint/workflow/ci_formats.h"

#include "smemlint/report/formats.h"
#include "smemlint/report/overview.h"
#include "workflow/fingerprints.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MD5.h>
#include <llvm/Support/raw_ostream.h>

namespace smemlint::workflow {
namespace {

using report::printable;
using report::validUtf8;

/// The findings, and what was not analysed: these formats must not make that look clean.
std::vector<Finding> annotationsOf(const Report &report, const std::string &root) {
  std::vector<Finding> annotations;
  llvm::transform(report.findings, std::back_inserter(annotations), report::atCallingPlace);
  for (const KernelReport &kernel : report.kernels) {
    if (kernel.status == KernelStatus::Skipped) {
      annotations.push_back(
          {.rule = "kernel-skipped",
           .message = "kernel '" + kernel.name + "' was not analysed: " + kernel.reason,
           .location = kernel.location,
           .fingerprint = kernelFingerprint(kernel, kernel.status, {root})});
    }
  }
  for (const InputError &error : report.errors) {
    if (error.fatal) {
      const std::string identity = report::displayPath(error.location.file, root) + error.message;
      annotations.push_back({.rule = "file-skipped",
                             .severity = Severity::Error,
                             .message = error.message,
                             .location = error.location,
                             .fingerprint = llvm::toHex(
                                 llvm::MD5::hash(llvm::arrayRefFromStringRef(identity)), true)});
    }
  }
  return annotations;
}

std::string describe(const Finding &finding, const std::string &root) {
  std::string text = finding.message;
  for (const RelatedPlace &related : finding.related) {
    text += "\n";
    if (related.location.line != 0) {
      text += report::displayPath(related.location.file, root) + ":" +
              std::to_string(related.location.line) + ": ";
    }
    text += related.message;
  }
  return validUtf8(text);
}

std::string percentEncode(llvm::StringRef text, llvm::StringRef special) {
  std::string encoded;
  for (const char c : text) {
    encoded += special.contains(c) ? "%" + llvm::toHex(llvm::StringRef(&c, 1)) : std::string(1, c);
  }
  return encoded;
}

/// The runner decodes a command before it logs it, so no encoding makes a control character safe.
std::string forLog(llvm::StringRef text) {
  std::vector<std::string> lines;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    lines.push_back(printable(line));
  }
  return llvm::join(lines, "\n");
}

std::string githubMessage(llvm::StringRef text) { return percentEncode(forLog(text), "%\n"); }

std::string githubProperty(llvm::StringRef text) { return percentEncode(forLog(text), "%\n:,"); }

llvm::StringRef gitlabSeverity(Severity severity) {
  if (severity == Severity::Note) {
    return "info";
  }
  return severity == Severity::Error ? "critical" : "major";
}

} // namespace

std::string toGithub(const Report &report, const std::string &root) {
  std::string text;
  llvm::raw_string_ostream out(text);
  for (const Finding &finding : annotationsOf(report, root)) {
    out << "::"
        << (finding.severity == Severity::Note ? "notice" : report::nameOf(finding.severity))
        << " file=" << githubProperty(report::displayPath(finding.location.file, root));
    if (finding.location.line != 0) {
      out << ",line=" << finding.location.line;
    }
    if (finding.location.column != 0) {
      out << ",col=" << finding.location.column;
    }
    out << ",title=" << githubProperty("smemlint (" + finding.rule + ")")
        << "::" << githubMessage(describe(finding, root)) << "\n";
  }
  return text;
}

std::string toGitlab(const Report &report, const std::string &root) {
  std::string text;
  llvm::raw_string_ostream out(text);
  llvm::json::OStream json(out, 2);
  json.arrayBegin();
  for (const Finding &finding : annotationsOf(report, root)) {
    json.objectBegin();
    json.attribute("check_name", validUtf8(finding.rule));
    json.attribute("description", describe(finding, root));
    json.attribute("severity", gitlabSeverity(finding.severity));
    json.attribute("fingerprint", validUtf8(finding.fingerprint));
    json.attributeObject("location", [&] {
      json.attribute("path", validUtf8(report::displayPath(finding.location.file, root)));
      json.attributeObject("lines",
                           [&] { json.attribute("begin", std::max(finding.location.line, 1U)); });
    });
    json.objectEnd();
  }
  json.arrayEnd();
  return text + "\n";
}

} // namespace smemlint::workflow
