#include "smemlint/workflow/baseline.h"

#include "smemlint/report/formats.h"
#include "workflow/fingerprints.h"

#include <llvm/ADT/STLExtras.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace smemlint::workflow {
namespace {

using nlohmann::json;

constexpr int kBaselineVersion = 1;

bool isUnchecked(const KernelReport &kernel) { return kernel.status != KernelStatus::Checked; }

/// Sorted by content, so that moving code does not change the file.
json sorted(json entries) {
  std::sort(entries.begin(), entries.end());
  return entries;
}

} // namespace

void Baseline::add(const Report &report, const Checkout &checkout) {
  for (const auto &places : placeFingerprints(report.findings, checkout)) {
    fingerprints_.insert(places.begin(), places.end());
  }
  for (const KernelReport &kernel : llvm::make_filter_range(report.kernels, isUnchecked)) {
    fingerprints_.insert(kernelFingerprint(kernel, kernel.status, checkout));
  }
}

llvm::Error Baseline::read(llvm::StringRef text, llvm::StringRef path) {
  try {
    const json file = json::parse(text.begin(), text.end());
    const json &version = file.at("smemlintBaseline");
    if (version != kBaselineVersion) {
      return llvm::createStringError(path + ": this baseline has another format version than " +
                                     llvm::Twine(kBaselineVersion) +
                                     "; write it again with --write-baseline");
    }
    for (const char *list : {"findings", "kernels"}) {
      for (const json &entry : file.at(list).get_ref<const json::array_t &>()) {
        const auto fingerprints = entry.at("fingerprints").get<std::vector<std::string>>();
        fingerprints_.insert(fingerprints.begin(), fingerprints.end());
      }
    }
  } catch (const json::exception &error) {
    return llvm::createStringError(
        path + ": not a smemlint baseline: " + llvm::StringRef(error.what()).split("] ").second);
  }
  return llvm::Error::success();
}

size_t Baseline::removeKnownFindings(Report &report, const Checkout &checkout) const {
  const auto places = placeFingerprints(report.findings, checkout);
  const auto isKnown = [&](const std::string &place) { return fingerprints_.contains(place); };
  std::vector<Finding> fresh;
  for (size_t i = 0; i < places.size(); ++i) {
    if (!llvm::all_of(places[i], isKnown)) {
      fresh.push_back(std::move(report.findings[i]));
    }
  }
  report.findings = std::move(fresh);
  return places.size() - report.findings.size();
}

bool Baseline::knows(const KernelReport &kernel, const Checkout &checkout) const {
  return isUnchecked(kernel) &&
         (fingerprints_.contains(kernelFingerprint(kernel, kernel.status, checkout)) ||
          fingerprints_.contains(kernelFingerprint(kernel, KernelStatus::Skipped, checkout)));
}

std::string toBaselineFile(const Report &report, const Checkout &checkout) {
  json findings = json::array();
  const auto places = placeFingerprints(report.findings, checkout);
  for (const auto &[finding, fingerprints] : llvm::zip(report.findings, places)) {
    findings.push_back({{"file", projectPath(finding.location.file, checkout)},
                        {"rule", finding.rule},
                        {"kernel", finding.kernel},
                        {"variable", finding.variable},
                        {"fingerprints", fingerprints}});
  }
  json kernels = json::array();
  for (const KernelReport &kernel : llvm::make_filter_range(report.kernels, isUnchecked)) {
    kernels.push_back({{"file", projectPath(kernel.location.file, checkout)},
                       {"kernel", kernel.name},
                       {"status", report::nameOf(kernel.status)},
                       {"fingerprints", {kernelFingerprint(kernel, kernel.status, checkout)}}});
  }
  const json file{{"smemlintBaseline", kBaselineVersion},
                  {"findings", sorted(std::move(findings))},
                  {"kernels", sorted(std::move(kernels))}};
  return file.dump(2, ' ', false, json::error_handler_t::replace) + "\n";
}

} // namespace smemlint::workflow
