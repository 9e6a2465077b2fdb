#include "workflow/fingerprints.h"

#include "smemlint/report/formats.h"
#include "smemlint/report/source_files.h"
#include "smemlint/support/names.h"
#include "workflow/places.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/Path.h>

namespace smemlint::workflow {
namespace {

std::string digest(std::initializer_list<llvm::StringRef> parts) {
  llvm::BLAKE3 hash;
  for (const llvm::StringRef part : parts) {
    hash.update(std::to_string(part.size()) + ":");
    hash.update(part);
  }
  return llvm::toHex(hash.final<12>(), /*LowerCase=*/true);
}

/// A line as it is after any change of indentation, spacing or trailing comment.
std::string codeOf(llvm::StringRef line) {
  std::string code = line.split("//").first.str();
  std::erase_if(code, llvm::isSpace);
  return code;
}

} // namespace

std::string projectPath(const std::string &file, const Checkout &checkout) {
  const std::string git = findAbove(file, ".git");
  return report::displayPath(file,
                             git.empty() ? checkout.root : llvm::sys::path::parent_path(git).str());
}

std::vector<std::vector<std::string>> placeFingerprints(const std::vector<Finding> &findings,
                                                        const Checkout &checkout) {
  report::SourceFiles sources;
  for (const auto &[file, text] : checkout.buffers) {
    sources.add(file, text);
  }
  // Which instance of a template a finding names may change with the launches.
  const auto keyOf = [&](const Finding &finding, const SourceLocation &place) {
    return digest({finding.rule, projectPath(place.file, checkout),
                   withoutTemplateArguments(finding.kernel), finding.variable,
                   codeOf(sources.line(place.file, place.line).value_or(""))});
  };
  // Places that look alike are told apart by their order in the file.
  std::map<std::string, std::set<SourceLocation>> alike;
  for (const Finding &finding : findings) {
    for (const SourceLocation &place : faultPlaces(finding)) {
      alike[keyOf(finding, place)].insert(place);
    }
  }
  std::vector<std::vector<std::string>> result;
  for (const Finding &finding : findings) {
    std::vector<std::string> &fingerprints = result.emplace_back();
    if (!finding.fingerprint.empty() && !sources.line(finding.location.file, 1)) {
      fingerprints.push_back(finding.fingerprint); // A report merged away from its sources.
      continue;
    }
    for (const SourceLocation &place : faultPlaces(finding)) {
      const std::string key = keyOf(finding, place);
      const auto rank = std::distance(alike[key].begin(), alike[key].find(place));
      fingerprints.push_back(digest({key, std::to_string(rank)}));
    }
  }
  return result;
}

std::string kernelFingerprint(const KernelReport &kernel, KernelStatus status,
                              const Checkout &checkout) {
  return kernelFingerprint(kernel, report::nameOf(status), checkout);
}

std::string kernelFingerprint(const KernelReport &kernel, llvm::StringRef state,
                              const Checkout &checkout) {
  return digest({state, projectPath(kernel.location.file, checkout), kernel.name});
}

std::vector<std::vector<std::string>> originFingerprints(const std::vector<Finding> &findings,
                                                         const Checkout &checkout) {
  std::vector<Finding> origins;
  for (const Finding &finding : findings) {
    for (const RelatedPlace &place : finding.related) {
      if (place.role == RelatedPlace::Role::Origin) {
        origins.push_back({.rule = finding.rule,
                           .location = place.location,
                           .kernel = finding.kernel,
                           .variable = finding.variable});
      }
    }
  }
  const auto fingerprints = placeFingerprints(origins, checkout);
  auto next = fingerprints.begin();
  std::vector<std::vector<std::string>> result;
  for (const Finding &finding : findings) {
    std::vector<std::string> &own = result.emplace_back();
    own.resize(
        std::ranges::count(finding.related, RelatedPlace::Role::Origin, &RelatedPlace::role));
    std::ranges::generate(own, [&] { return next++->front(); });
  }
  return result;
}

void addFingerprints(Report &report, const Checkout &checkout) {
  const auto fingerprints = placeFingerprints(report.findings, checkout);
  for (size_t i = 0; i < fingerprints.size(); ++i) {
    report.findings[i].fingerprint = fingerprints[i].front();
  }
}

} // namespace smemlint::workflow
