#include "report/json_stream.h"
#include "report/names.h"
#include "smemlint/report/formats.h"

namespace smemlint::report {
namespace {

class ReportWriter {
public:
  ReportWriter(llvm::raw_ostream &out, const std::string &root) : json_(out), root_(root) {}

  void write(const Report &report) {
    json_.object([&] {
      json_.attribute("version", kJsonVersion);
      json_.attribute("files", report.files);
      writeAll("findings", report.findings);
      writeAll("kernels", report.kernels);
      writeAll("errors", report.errors);
    });
  }

private:
  template <typename Item> void writeAll(llvm::StringRef key, const std::vector<Item> &items) {
    json_.objects(key, items, [&](const Item &item) { write(item); });
  }

  template <typename Item> void writeIfSet(llvm::StringRef key, const std::optional<Item> &item) {
    if (item) {
      json_.attributeObject(key, [&] { write(*item); });
    }
  }

  void write(const SourceLocation &location) {
    json_.text("file", displayPath(location.file, root_));
    json_.attribute("line", location.line);
    json_.attribute("column", location.column);
  }

  void write(const RelatedPlace &place) {
    write(place.location);
    json_.text("message", place.message);
    json_.text("role", spell(place.role, kRoleNames));
  }

  void write(const Edit &edit) {
    write(edit.begin);
    json_.attribute("endLine", edit.end.line);
    json_.attribute("endColumn", edit.end.column);
    json_.text("text", edit.text);
  }

  void write(const Fix &fix) {
    json_.text("title", fix.title);
    writeAll("edits", fix.edits);
  }

  void write(const Timeline &timeline) {
    json_.texts("lanes", timeline.lanes);
    json_.objects("steps", timeline.steps, [&](const Timeline::Step &step) {
      json_.text("kind", spell(step.kind, kStepKindNames));
      json_.attribute("lane", step.lane);
      json_.text("label", step.label);
      write(step.location);
    });
  }

  void write(const Layout &layout) {
    json_.text("unit", layout.unit);
    json_.objects("stretches", layout.stretches, [&](const Layout::Stretch &stretch) {
      json_.text("kind", spell(stretch.kind, kStretchKindNames));
      json_.text("row", stretch.row);
      json_.attribute("begin", stretch.begin);
      json_.attribute("end", stretch.end);
      json_.text("label", stretch.label);
    });
    json_.objects("bounds", layout.bounds, [&](const Layout::Bound &bound) {
      json_.attribute("at", bound.at);
      json_.text("label", bound.label);
    });
  }

  void write(const BankUse &banks) {
    json_.attribute("bankOfLane", banks.bankOfLane);
    json_.attribute("turns", banks.turns);
  }

  void write(const Finding &finding) {
    json_.text("rule", finding.rule);
    json_.text("severity", nameOf(finding.severity));
    json_.text("message", finding.message);
    write(finding.location);
    json_.text("kernel", finding.kernel);
    json_.text("variable", finding.variable);
    writeAll("related", finding.related);
    if (finding.witness) {
      writeWitness(json_, *finding.witness, root_);
    }
    if (!finding.fixes.empty()) {
      writeAll("fixes", finding.fixes);
    }
    if (!finding.fingerprint.empty()) {
      json_.text("fingerprint", finding.fingerprint);
    }
    writeIfSet("timeline", finding.picture.timeline);
    writeIfSet("layout", finding.picture.layout);
    writeIfSet("banks", finding.picture.banks);
  }

  void write(const LaunchReport &launch) {
    write(launch.location);
    json_.text("block", launch.block);
    json_.text("dynamicBytes", launch.dynamicBytes);
  }

  void write(const Limit &limit) {
    json_.text("kind", limit.kind);
    write(limit.location);
    json_.text("message", limit.message);
  }

  void write(const KernelReport &kernel) {
    json_.text("name", kernel.name);
    write(kernel.location);
    json_.text("status", nameOf(kernel.status));
    json_.text("reason", kernel.reason);
    if (kernel.usesShared) {
      json_.attribute("usesShared", *kernel.usesShared);
    }
    if (kernel.launch) {
      json_.text("launch", spell(*kernel.launch, kLaunchNames));
    }
    json_.attribute("proved", kernel.proved);
    json_.texts("requires", kernel.conditions);
    writeAll("limits", kernel.limits);
    if (!kernel.unproved.empty()) {
      json_.text("unproved", kernel.unproved);
    }
    writeAll("launches", kernel.launches);
  }

  void write(const InputError &error) {
    write(error.location);
    json_.text("message", error.message);
    json_.attribute("fatal", error.fatal);
  }

  JsonStream json_;
  const std::string &root_;
};

} // namespace

std::string toJson(const Report &report, const FormatOptions &options) {
  std::string text;
  llvm::raw_string_ostream out(text);
  ReportWriter(out, options.root).write(report);
  out << '\n';
  return text;
}

} // namespace smemlint::report
