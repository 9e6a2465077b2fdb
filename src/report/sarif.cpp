#include "report/json_stream.h"
#include "report/line_hashes.h"
#include "report/snippet.h"
#include "smemlint/report/formats.h"
#include "smemlint/report/source_files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <map>

namespace smemlint::report {
namespace {

constexpr llvm::StringLiteral kSchema =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
constexpr llvm::StringLiteral kRootId = "SRCROOT";

std::string percentEncoded(llvm::StringRef path) {
  std::string uri;
  for (const char byte : path) {
    if (llvm::isAlnum(byte) || llvm::StringRef("/-._~").contains(byte)) {
      uri += byte;
    } else {
      uri += '%' + llvm::toHex(llvm::StringRef(&byte, 1));
    }
  }
  return uri;
}

/// Single braces would mark a placeholder for an argument.
std::string withDoubledBraces(llvm::StringRef text) {
  std::string escaped;
  for (const char byte : text) {
    escaped.append(byte == '{' || byte == '}' ? 2 : 1, byte);
  }
  return escaped;
}

std::string linkTo(size_t id, llvm::StringRef text) {
  std::string link = "[";
  for (const char byte : text) {
    link += llvm::StringRef("\\[]").contains(byte) ? "\\" : "";
    link += byte;
  }
  return link + "](" + std::to_string(id) + ")";
}

/// GitHub shows only the related locations to which the message has a link.
std::string linkedMessage(const Finding &finding) {
  std::string text = finding.message;
  for (const auto &[index, place] : llvm::enumerate(finding.related)) {
    const std::string file = llvm::sys::path::filename(place.location.file).str();
    text += '\n' + linkTo(index + 1, file + ':' + std::to_string(place.location.line)) + ": " +
            place.message;
  }
  return text;
}

class SarifWriter {
public:
  SarifWriter(llvm::raw_ostream &out, const FormatOptions &options)
      : json_(out), options_(options) {}

  void write(const Report &report) {
    json_.object([&] {
      json_.text("$schema", kSchema);
      json_.text("version", "2.1.0");
      onlyObjectOf("runs", [&] {
        json_.attributeObject("tool", [&] { json_.attributeObject("driver", [&] { tool(); }); });
        sourceRoot();
        json_.text("columnKind", "utf16CodeUnits");
        onlyObjectOf("invocations", [&] { invocation(report); });
        json_.objects("results", report.findings, [&](const Finding &each) { result(each); });
      });
    });
  }

private:
  void onlyObjectOf(llvm::StringRef key, llvm::function_ref<void()> attributes) {
    json_.attributeArray(key, [&] { json_.object(attributes); });
  }

  void content(llvm::StringRef key, llvm::StringRef text) {
    json_.attributeObject(key, [&] { json_.text("text", text); });
  }

  void message(llvm::StringRef key, llvm::StringRef text) { content(key, withDoubledBraces(text)); }

  void tool() {
    json_.text("name", "smemlint");
    json_.text("version", options_.version);
    json_.objects("rules", options_.rules, [&](const RuleInfo &rule) {
      json_.text("id", rule.name);
      message("shortDescription", rule.summary);
      message("fullDescription", rule.summary);
      json_.attributeObject("help", [&] {
        json_.text("text", rule.page);
        json_.text("markdown", rule.page);
      });
      json_.attributeObject("defaultConfiguration",
                            [&] { json_.attribute("enabled", rule.enabledByDefault); });
    });
  }

  void sourceRoot() {
    if (options_.root.empty()) {
      return;
    }
    json_.attributeObject("originalUriBaseIds", [&] {
      json_.attributeObject(kRootId, [&] {
        json_.text("uri",
                   "file://" + percentEncoded(llvm::StringRef(options_.root).rtrim('/')) + '/');
      });
    });
  }

  void invocation(const Report &report) {
    json_.attribute("executionSuccessful",
                    options_.shortfall.empty() &&
                        llvm::none_of(report.errors, std::mem_fn(&InputError::fatal)));
    json_.attributeArray("toolExecutionNotifications", [&] {
      if (!options_.shortfall.empty()) {
        notification("error", options_.shortfall, {});
      }
      for (const InputError &error : report.errors) {
        notification(error.fatal ? "error" : "warning", error.message, error.location);
      }
      for (const KernelReport &kernel : report.kernels) {
        if (kernel.status != KernelStatus::Checked) {
          notification(kernel.status == KernelStatus::Skipped ? "warning" : "note",
                       "kernel '" + kernel.name + "' is " + std::string(nameOf(kernel.status)) +
                           (kernel.reason.empty() ? "" : ": " + kernel.reason),
                       kernel.location);
        }
      }
    });
  }

  void notification(llvm::StringRef level, const std::string &text, const SourceLocation &place) {
    json_.object([&] {
      json_.text("level", level);
      message("message", text);
      if (!place.file.empty()) {
        onlyObjectOf("locations", [&] { physicalLocation(place); });
      }
    });
  }

  void artifactLocation(const std::string &file) {
    const std::string path = displayPath(file, options_.root);
    json_.attributeObject("artifactLocation", [&] {
      if (path.starts_with('/')) {
        json_.text("uri", "file://" + percentEncoded(path));
      } else {
        json_.text("uri", percentEncoded(path));
        json_.text("uriBaseId", kRootId);
      }
    });
  }

  void position(llvm::StringRef lineKey, llvm::StringRef columnKey, const SourceLocation &place) {
    json_.attribute(lineKey, place.line);
    json_.attribute(columnKey, sources_.utf16Column(place));
  }

  /// The end of the expression, or of the line where there is no column. Unset without the file.
  std::optional<SourceLocation> endOfCodeAt(SourceLocation place) {
    const std::optional<std::string_view> line = sources_.line(place.file, place.line);
    if (!line || place.column > line->size()) {
      return std::nullopt;
    }
    place.column +=
        place.column == 0 ? line->size() + 1 : expressionLength(line->substr(place.column - 1));
    return place;
  }

  void fingerprints(const Finding &finding) {
    const SourceLocation &place = finding.location;
    const auto [hashes, isNew] = lineHashes_.try_emplace(place.file);
    if (isNew) {
      hashes->second = lineHashes(sources_, place.file);
    }
    json_.attributeObject("partialFingerprints", [&] {
      if (!finding.fingerprint.empty()) {
        json_.text("smemlint/v1", finding.fingerprint);
      }
      if (place.line != 0 && place.line <= hashes->second.size()) {
        json_.text("primaryLocationLineHash", hashes->second[place.line - 1]);
      }
    });
  }

  void physicalLocation(const SourceLocation &place) {
    if (place.file.empty()) {
      return;
    }
    json_.attributeObject("physicalLocation", [&] {
      artifactLocation(place.file);
      if (place.line != 0) {
        json_.attributeObject("region", [&] {
          position("startLine", "startColumn", place);
          if (const std::optional<SourceLocation> end = endOfCodeAt(place)) {
            position("endLine", "endColumn", *end);
          }
        });
      }
    });
  }

  void result(const Finding &finding) {
    json_.text("ruleId", finding.rule);
    const auto rule = std::ranges::find(options_.rules, finding.rule, &RuleInfo::name);
    if (rule != options_.rules.end()) {
      json_.attribute("ruleIndex", rule - options_.rules.begin());
    }
    json_.text("level", nameOf(finding.severity));
    message("message", linkedMessage(finding));
    onlyObjectOf("locations", [&] {
      physicalLocation(finding.location);
      if (!finding.kernel.empty()) {
        onlyObjectOf("logicalLocations", [&] {
          json_.text("fullyQualifiedName", finding.kernel);
          json_.text("kind", "function");
        });
      }
    });
    unsigned id = 0;
    json_.objects("relatedLocations", finding.related, [&](const RelatedPlace &place) {
      json_.attribute("id", ++id);
      physicalLocation(place.location);
      message("message", place.message);
    });
    fingerprints(finding);
    if (!finding.fixes.empty()) {
      json_.objects("fixes", finding.fixes, [&](const Fix &each) { fix(each); });
    }
    if (finding.witness) {
      json_.attributeObject("properties",
                            [&] { writeWitness(json_, *finding.witness, options_.root); });
    }
  }

  void fix(const Fix &repair) {
    std::map<std::string, std::vector<Edit>> editsByFile;
    for (const Edit &edit : repair.edits) {
      editsByFile[edit.begin.file].push_back(edit);
    }
    message("description", repair.title);
    json_.objects("artifactChanges", editsByFile, [&](const auto &entry) {
      artifactLocation(entry.first);
      json_.objects("replacements", entry.second, [&](const Edit &edit) { replacement(edit); });
    });
  }

  void replacement(const Edit &edit) {
    json_.attributeObject("deletedRegion", [&] {
      position("startLine", "startColumn", edit.begin);
      position("endLine", "endColumn", edit.end);
    });
    content("insertedContent", llvm::join(llvm::split(edit.text, '\n'),
                                          sources_.usesCrlf(edit.begin.file) ? "\r\n" : "\n"));
  }

  JsonStream json_;
  const FormatOptions &options_;
  SourceFiles sources_;
  std::map<std::string, std::vector<std::string>> lineHashes_;
};

} // namespace

std::string toSarif(const Report &report, const FormatOptions &options) {
  std::string text;
  llvm::raw_string_ostream out(text);
  SarifWriter(out, options).write(report);
  out << '\n';
  return text;
}

} // namespace smemlint::report
