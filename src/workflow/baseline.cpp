#include "smemlint/workflow/baseline.h"

#include "smemlint/report/formats.h"
#include "smemlint/support/json_nesting.h"
#include "workflow/fingerprints.h"
#include "workflow/places.h"

#include <llvm/ADT/STLExtras.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace smemlint::workflow {
namespace {

using nlohmann::json;

constexpr int kBaselineVersion = 1;

/// Release 0.1.0 wrote none. Unlike a new version, a new revision can still be read by it.
constexpr int kBaselineRevision = 2;

constexpr llvm::StringLiteral kUnproved = "unproved";

/// What a baseline has to accept of a kernel; empty for one that is proved.
std::string shortcomingOf(const KernelReport &kernel) {
  if (kernel.status != KernelStatus::Checked) {
    return std::string(report::nameOf(kernel.status));
  }
  return kernel.proved ? "" : kUnproved.str();
}

/// Of the limits that make a kernel partial, release 0.1.0 is sure to have seen only this one.
bool hasUnknownCall(const KernelReport &kernel) {
  return llvm::any_of(kernel.limits,
                      [](const Limit &limit) { return limit.kind == "unknown-call"; });
}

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
  for (const KernelReport &kernel : report.kernels) {
    fingerprints_.insert(kernelFingerprint(kernel, shortcomingOf(kernel), checkout));
  }
}

llvm::Error Baseline::read(llvm::StringRef text, llvm::StringRef path) {
  if (llvm::Error error = checkJsonNesting(text)) {
    return llvm::createStringError(path + ": " + llvm::toString(std::move(error)));
  }
  try {
    const json file = json::parse(text.begin(), text.end());
    const json &version = file.at("smemlintBaseline");
    if (version != kBaselineVersion) {
      return llvm::createStringError(path + ": this baseline has another format version than " +
                                     llvm::Twine(kBaselineVersion) +
                                     "; write it again with --write-baseline");
    }
    fromFirstRelease_ = !file.contains("revision");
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

std::vector<bool> Baseline::knownFindings(const std::vector<Finding> &findings,
                                          const Checkout &checkout) const {
  const auto areKnown = [&](const std::vector<std::string> &places) {
    return !places.empty() &&
           llvm::all_of(places, [&](const auto &place) { return fingerprints_.contains(place); });
  };
  std::vector<bool> known;
  llvm::transform(placeFingerprints(findings, checkout), std::back_inserter(known), areKnown);
  if (!fromFirstRelease_) {
    return known;
  }
  // That release reported a fault in a third-party header there, and one place once for all
  // callers.
  const auto origins = originFingerprints(findings, checkout);
  const auto oldIdentity = [&](size_t index) {
    const auto places = faultPlaces(findings[index], {RelatedPlace::Role::Origin});
    return std::pair(findings[index].rule, places[places.size() > 1 ? 1 : 0]);
  };
  std::set<std::pair<std::string, SourceLocation>> reported;
  for (size_t index = 0; index < findings.size(); ++index) {
    if (known[index] || areKnown(origins[index])) {
      reported.insert(oldIdentity(index));
    }
  }
  for (size_t index = 0; index < findings.size(); ++index) {
    known[index] = reported.contains(oldIdentity(index));
  }
  return known;
}

size_t Baseline::removeKnownFindings(Report &report, const Checkout &checkout) const {
  const std::vector<bool> known = knownFindings(report.findings, checkout);
  std::vector<Finding> fresh;
  for (size_t i = 0; i < known.size(); ++i) {
    if (!known[i]) {
      fresh.push_back(std::move(report.findings[i]));
    }
  }
  report.findings = std::move(fresh);
  return known.size() - report.findings.size();
}

bool Baseline::knows(const KernelReport &kernel, const Checkout &checkout) const {
  const auto was = [&](llvm::StringRef state) {
    return fingerprints_.contains(kernelFingerprint(kernel, state, checkout));
  };
  const std::string shortcoming = shortcomingOf(kernel);
  // That release did not record most limits, so it called such kernels checked.
  if (fromFirstRelease_ && kernel.status == KernelStatus::Partial && !hasUnknownCall(kernel)) {
    return true;
  }
  return !shortcoming.empty() &&
         (was(shortcoming) || was(report::nameOf(KernelStatus::Skipped)) ||
          (shortcoming == kUnproved && was(report::nameOf(KernelStatus::Partial))));
}

std::string toBaselineFile(const Report &report, const Checkout &checkout, bool withUnproved) {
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
  for (const KernelReport &kernel : report.kernels) {
    const std::string state = shortcomingOf(kernel);
    if (state.empty() || (state == kUnproved && !withUnproved)) {
      continue;
    }
    kernels.push_back({{"file", projectPath(kernel.location.file, checkout)},
                       {"kernel", kernel.name},
                       {"status", state},
                       {"fingerprints", {kernelFingerprint(kernel, state, checkout)}}});
  }
  const json file{{"smemlintBaseline", kBaselineVersion},
                  {"revision", kBaselineRevision},
                  {"findings", sorted(std::move(findings))},
                  {"kernels", sorted(std::move(kernels))}};
  return file.dump(2, ' ', false, json::error_handler_t::replace) + "\n";
}

} // namespace smemlint::workflow
