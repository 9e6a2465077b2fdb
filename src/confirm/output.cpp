#include "confirm/output.h"

#include "confirm/json_depth.h"
#include "confirm/text.h"

#include <nlohmann/json.hpp>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

namespace smemlint::confirm {
namespace {

using Json = nlohmann::ordered_json;
using Row = std::array<std::string, 4>;

std::string nameOf(Verdict::Kind kind) {
  constexpr std::array kNames{"confirmed", "not reproduced", "could not run", "compiled"};
  return kNames[static_cast<size_t>(kind)];
}

std::string dump(const Json &value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string alignColumns(const std::vector<Row> &rows) {
  std::array<size_t, std::tuple_size_v<Row>> widths{};
  for (const Row &row : rows) {
    for (size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string text;
  for (const Row &row : rows) {
    for (size_t column = 0; column + 1 < row.size(); ++column) {
      if (widths[column] > 0) {
        text += row[column] + std::string(widths[column] - row[column].size() + 2, ' ');
      }
    }
    text += row.back() + "\n";
  }
  return text;
}

std::string summaryOf(const std::vector<Result> &results, const Toolchain &tools) {
  std::map<Verdict::Kind, size_t> counts;
  for (const Result &result : results) {
    ++counts[result.verdict.kind];
  }
  std::string text;
  for (const auto &[kind, count] : counts) {
    text += (text.empty() ? "" : ", ") + std::to_string(count) + " " + nameOf(kind);
  }
  text += (text.empty() ? "no reproducers (" : " (") + tools.architecture;
  text += ", nvcc " + tools.nvccVersion;
  if (!tools.gpu.empty()) {
    text += ", compute-sanitizer " + tools.sanitizerVersion + ", " + tools.gpu;
  }
  return text + ")\n";
}

/// A finding of a report, and the object in it that takes the verdict.
struct Slot {
  Json *finding;
  std::string fingerprint;
  bool sarif;
};

std::vector<Slot> findingsIn(Json &report) {
  std::vector<Slot> slots;
  if (!report.contains("runs")) {
    for (Json &finding : report.at("findings")) {
      slots.push_back({&finding, finding.at("fingerprint"), false});
    }
    return slots;
  }
  for (Json &run : report.at("runs")) {
    for (Json &result : run.at("results")) {
      for (const Json &fingerprint : result.at("partialFingerprints")) {
        slots.push_back({&result, fingerprint, true});
      }
    }
  }
  return slots;
}

Json readReport(const std::string &path) {
  const std::string text = readFile(path);
  try {
    Json report = Json::parse(text, refuseDeepNesting);
    findingsIn(report);
    return report;
  } catch (const std::exception &error) {
    throw std::runtime_error(path + " is not a JSON or SARIF report of smemlint: " + error.what());
  }
}

void replaceFile(const std::string &path, const std::string &text) {
  const std::string draft = path + ".tmp" + std::to_string(getpid());
  try {
    writeFile(draft, text);
    std::filesystem::rename(draft, path);
  } catch (const std::runtime_error &) {
    unlink(draft.c_str());
    throw;
  }
}

} // namespace

std::string formatTable(const std::vector<Result> &results, const Toolchain &tools) {
  std::vector<Row> rows;
  for (const auto &[subject, verdict] : results) {
    const std::string place =
        subject.file.empty() ? "" : subject.file + ":" + std::to_string(subject.line);
    rows.push_back({place, subject.rule, nameOf(verdict.kind), verdict.detail});
  }
  return alignColumns(rows) + summaryOf(results, tools);
}

std::string formatJson(const std::vector<Result> &results, const Toolchain &tools) {
  Json entries = Json::array();
  for (const auto &[subject, verdict] : results) {
    Json &entry = entries.emplace_back(Json::object());
    entry["rule"] = subject.rule;
    if (!subject.file.empty()) {
      entry["file"] = subject.file;
      entry["line"] = subject.line;
      entry["kernel"] = subject.kernel;
    }
    entry["verdict"] = nameOf(verdict.kind);
    entry["detail"] = verdict.detail;
    entry["method"] = verdict.method;
  }
  return dump({{"version", 1},
               {"gpu", tools.gpu},
               {"architecture", tools.architecture},
               {"nvcc", tools.nvccVersion},
               {"sanitizer", tools.sanitizerVersion},
               {"results", entries}});
}

void checkReport(const std::string &path) { readReport(path); }

void annotateReport(const std::string &path, const std::vector<Result> &results,
                    const Toolchain &tools) {
  std::map<std::string, const Verdict *> verdicts;
  for (const auto &[subject, verdict] : results) {
    if (!subject.fingerprint.empty()) {
      verdicts[subject.fingerprint] = &verdict;
    }
  }
  Json report = readReport(path);
  bool matched = false;
  for (const Slot &slot : findingsIn(report)) {
    if (const auto found = verdicts.find(slot.fingerprint); found != verdicts.end()) {
      Json &owner = slot.sarif ? (*slot.finding)["properties"] : *slot.finding;
      owner["confirmation"] = {{"verdict", nameOf(found->second->kind)},
                               {"detail", found->second->detail},
                               {"gpu", tools.gpu},
                               {"method", found->second->method}};
      matched = true;
    }
  }
  if (!matched && !verdicts.empty()) {
    throw std::runtime_error(path + " holds none of these findings");
  }
  replaceFile(path, dump(report));
}

} // namespace smemlint::confirm
