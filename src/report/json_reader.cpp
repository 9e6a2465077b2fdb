#include "report/names.h"
#include "report/witness_json.h"
#include "smemlint/report/formats.h"
#include "smemlint/support/json_nesting.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>

namespace smemlint::report {
namespace {

using llvm::json::Path;
using llvm::json::Value;

/// Reads values of every type in a report. A function that returns false has told `path` why.
class ReportReader {
public:
  explicit ReportReader(const std::string &root) : root_(root) {}

  bool read(const Value &value, Report &report, Path path) const {
    int version = 0;
    if (!need(value, "version", version, path)) {
      return false;
    }
    if (version != kJsonVersion) {
      return fail(path.field("version"), "unsupported version");
    }
    return may(value, "files", report.files, path) &&
           need(value, "findings", report.findings, path) &&
           need(value, "kernels", report.kernels, path) &&
           need(value, "errors", report.errors, path);
  }

private:
  static bool fail(Path path, llvm::StringLiteral message) {
    path.report(message);
    return false;
  }

  template <typename T>
  bool need(const Value &value, llvm::StringRef key, T &out, Path path) const {
    const llvm::json::Object *object = value.getAsObject();
    if (object == nullptr) {
      return fail(path, "expected object");
    }
    const Value *member = object->get(key);
    return member != nullptr ? read(*member, out, path.field(key))
                             : fail(path.field(key), "missing value");
  }

  template <typename T> bool may(const Value &value, llvm::StringRef key, T &out, Path path) const {
    const llvm::json::Object *object = value.getAsObject();
    return (object != nullptr && object->get(key) == nullptr) || need(value, key, out, path);
  }

  template <typename Enum, size_t Size>
  bool readName(const Value &value, Enum &out, const std::array<std::string_view, Size> &names,
                Path path) const {
    const std::optional<Enum> known = named<Enum>(value.getAsString().value_or(""), names);
    out = known.value_or(out);
    return known || fail(path, "unknown name");
  }

  void resolve(std::string &file) const {
    if (!file.empty() && !root_.empty() && llvm::sys::path::is_relative(file)) {
      llvm::SmallString<256> absolute(root_);
      llvm::sys::path::append(absolute, file);
      llvm::sys::path::remove_dots(absolute, /*remove_dot_dot=*/true);
      file = absolute.str();
    }
  }

  template <typename T> bool read(const Value &value, T &out, Path path) const {
    return llvm::json::fromJSON(value, out, path);
  }

  template <typename T> bool read(const Value &value, std::optional<T> &out, Path path) const {
    return value.getAsNull() || read(value, out.emplace(), path);
  }

  template <typename T> bool read(const Value &value, std::vector<T> &out, Path path) const {
    const llvm::json::Array *array = value.getAsArray();
    if (array == nullptr) {
      return fail(path, "expected array");
    }
    out.resize(array->size());
    for (unsigned index = 0; index < out.size(); ++index) {
      if (!read((*array)[index], out[index], path.index(index))) {
        return false;
      }
    }
    return true;
  }

  bool read(const Value &value, Severity &out, Path path) const {
    return readName(value, out, kSeverityNames, path);
  }
  bool read(const Value &value, KernelStatus &out, Path path) const {
    return readName(value, out, kStatusNames, path);
  }
  bool read(const Value &value, LaunchSource &out, Path path) const {
    return readName(value, out, kLaunchNames, path);
  }
  bool read(const Value &value, RelatedPlace::Role &out, Path path) const {
    return readName(value, out, kRoleNames, path);
  }
  bool read(const Value &value, Timeline::Step::Kind &out, Path path) const {
    return readName(value, out, kStepKindNames, path);
  }
  bool read(const Value &value, Layout::Stretch::Kind &out, Path path) const {
    return readName(value, out, kStretchKindNames, path);
  }

  bool read(const Value &value, SourceLocation &out, Path path) const {
    const bool valid = need(value, "file", out.file, path) && need(value, "line", out.line, path) &&
                       may(value, "column", out.column, path);
    resolve(out.file);
    return valid;
  }

  bool read(const Value &value, RelatedPlace &out, Path path) const {
    return read(value, out.location, path) && need(value, "message", out.message, path) &&
           may(value, "role", out.role, path);
  }

  bool read(const Value &value, Witness &out, Path path) const {
    const bool valid = readWitness(value, out, path) && may(value, "places", out.places, path);
    resolve(out.unit);
    return valid;
  }

  bool read(const Value &value, Edit &out, Path path) const {
    const bool valid = read(value, out.begin, path) && need(value, "endLine", out.end.line, path) &&
                       need(value, "endColumn", out.end.column, path) &&
                       need(value, "text", out.text, path);
    out.end.file = out.begin.file;
    return valid;
  }

  bool read(const Value &value, Fix &out, Path path) const {
    return need(value, "title", out.title, path) && need(value, "edits", out.edits, path);
  }

  bool read(const Value &value, Timeline::Step &out, Path path) const {
    return need(value, "kind", out.kind, path) && need(value, "lane", out.lane, path) &&
           need(value, "label", out.label, path) && read(value, out.location, path);
  }

  bool read(const Value &value, Timeline &out, Path path) const {
    return need(value, "lanes", out.lanes, path) && need(value, "steps", out.steps, path);
  }

  bool read(const Value &value, Layout::Stretch &out, Path path) const {
    return need(value, "kind", out.kind, path) && need(value, "row", out.row, path) &&
           need(value, "begin", out.begin, path) && need(value, "end", out.end, path) &&
           need(value, "label", out.label, path);
  }

  bool read(const Value &value, Layout::Bound &out, Path path) const {
    return need(value, "at", out.at, path) && need(value, "label", out.label, path);
  }

  bool read(const Value &value, Layout &out, Path path) const {
    return need(value, "unit", out.unit, path) && need(value, "stretches", out.stretches, path) &&
           need(value, "bounds", out.bounds, path);
  }

  bool read(const Value &value, BankUse &out, Path path) const {
    return need(value, "bankOfLane", out.bankOfLane, path) && need(value, "turns", out.turns, path);
  }

  bool read(const Value &value, Finding &out, Path path) const {
    return need(value, "rule", out.rule, path) && need(value, "severity", out.severity, path) &&
           need(value, "message", out.message, path) && read(value, out.location, path) &&
           may(value, "kernel", out.kernel, path) && may(value, "variable", out.variable, path) &&
           may(value, "related", out.related, path) && may(value, "witness", out.witness, path) &&
           may(value, "fixes", out.fixes, path) &&
           may(value, "fingerprint", out.fingerprint, path) &&
           may(value, "timeline", out.picture.timeline, path) &&
           may(value, "layout", out.picture.layout, path) &&
           may(value, "banks", out.picture.banks, path);
  }

  bool read(const Value &value, LaunchReport &out, Path path) const {
    return read(value, out.location, path) && need(value, "block", out.block, path) &&
           need(value, "dynamicBytes", out.dynamicBytes, path);
  }

  bool read(const Value &value, KernelReport &out, Path path) const {
    return need(value, "name", out.name, path) && read(value, out.location, path) &&
           need(value, "status", out.status, path) && may(value, "reason", out.reason, path) &&
           may(value, "usesShared", out.usesShared, path) &&
           may(value, "launch", out.launch, path) && may(value, "proved", out.proved, path) &&
           may(value, "requires", out.conditions, path) && may(value, "limits", out.limits, path) &&
           may(value, "unproved", out.unproved, path) && may(value, "launches", out.launches, path);
  }

  bool read(const Value &value, Limit &out, Path path) const {
    return need(value, "kind", out.kind, path) && read(value, out.location, path) &&
           need(value, "message", out.message, path);
  }

  bool read(const Value &value, InputError &out, Path path) const {
    return read(value, out.location, path) && need(value, "message", out.message, path) &&
           may(value, "fatal", out.fatal, path);
  }

  const std::string &root_;
};

} // namespace

llvm::Expected<Report> fromJson(std::string_view text, const std::string &root) {
  if (llvm::Error error = checkJsonNesting(text)) {
    return error;
  }
  llvm::Expected<Value> value = llvm::json::parse(text);
  if (!value) {
    return value.takeError();
  }
  Path::Root path("report");
  Report report;
  if (!ReportReader(root).read(*value, report, path)) {
    return path.getError();
  }
  return report;
}

} // namespace smemlint::report
