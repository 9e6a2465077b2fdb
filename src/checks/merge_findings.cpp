#include "checks/fault.h"
#include "checks/related.h"
#include "smemlint/support/names.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace smemlint::checks {
namespace {

/// Findings with a key in common are one: rule, kernel, variable and places.
using Key = std::tuple<std::string, std::string, std::string, std::vector<SourceLocation>>;

/// How the launch that a finding blames writes its size, as the message quotes it.
std::string_view sizeExpressionOf(const Finding &finding) {
  const std::string_view message = finding.message;
  const size_t begin = message.starts_with("the launch") ? message.find("('") : message.npos;
  return begin == message.npos ? "" : message.substr(begin, message.find("')", begin) - begin);
}

/// One place is one finding whatever the kernel, unless its callers are at fault. Instances of one
/// template may show their fault at different places, and are one finding if they have the array
/// and any line in common. Launches that write their sizes differently need a repair each.
std::vector<Key> keysOf(const Finding &finding) {
  std::vector<SourceLocation> places = callersPart(finding);
  places.push_back(finding.location);
  // The barrier that mends a race between warps mends one within a warp at the same place.
  std::vector<Key> keys{
      {finding.rule == "warp-race" ? "shared-race" : finding.rule, "", "", places}};
  if (finding.variable.empty() || !finding.witness) {
    return keys;
  }
  const auto addLine = [&](const SourceLocation &location) {
    keys.emplace_back(finding.rule, withoutTemplateArguments(finding.kernel),
                      finding.variable + std::string(sizeExpressionOf(finding)),
                      std::vector{SourceLocation{location.file, location.line}});
  };
  addLine(finding.location);
  for (const RelatedPlace &place : finding.related) {
    if (place.role == Role::Access) {
      addLine(place.location);
    }
  }
  return keys;
}

/// A helper that misjudges its array's length leaves cells unwritten. The AST shows the cause and
/// the engine the consequence, so they only meet here.
void dropConsequencesOfSizeof(std::vector<Finding> &findings) {
  const auto arrayOf = [](const Finding &finding) {
    return std::tuple(finding.location.file, std::string(withoutTemplateArguments(finding.kernel)),
                      finding.variable);
  };
  std::set<std::tuple<std::string, std::string, std::string>> misjudged;
  for (const Finding &finding : findings) {
    if (finding.rule == "array-argument" && !finding.witness) {
      misjudged.insert(arrayOf(finding));
    }
  }
  std::erase_if(findings, [&](const Finding &finding) {
    return finding.rule == "uninitialized-read" && misjudged.contains(arrayOf(finding));
  });
}

bool showsBetter(const Finding &a, const Finding &b) {
  const std::string none;
  return std::tie(b.severity, a.location, a.rule, a.kernel, a.message,
                  a.witness ? a.witness->unit : none) <
         std::tie(a.severity, b.location, b.rule, b.kernel, b.message,
                  b.witness ? b.witness->unit : none);
}

} // namespace

std::vector<Finding> mergeFindings(std::vector<Finding> findings) {
  dropConsequencesOfSizeof(findings);
  std::ranges::stable_sort(findings, showsBetter);
  std::vector<Finding> merged;
  std::map<Key, size_t> owners;
  for (Finding &finding : findings) {
    const std::vector<Key> keys = keysOf(finding);
    const auto known = std::ranges::find_if(keys, [&](auto &key) { return owners.contains(key); });
    const size_t owner = known == keys.end() ? merged.size() : owners[*known];
    for (const Key &key : keys) {
      owners.emplace(key, owner);
    }
    if (owner == merged.size()) {
      merged.push_back(std::move(finding));
    } else {
      absorb(merged[owner], finding);
      tidyRelated(merged[owner]);
    }
  }
  std::ranges::stable_sort(merged, [](const Finding &a, const Finding &b) {
    return std::tie(a.location, a.rule) < std::tie(b.location, b.rule);
  });
  return merged;
}

} // namespace smemlint::checks
