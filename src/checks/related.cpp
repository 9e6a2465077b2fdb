#include "checks/related.h"

#include "checks/fault.h"

#include <algorithm>

namespace smemlint::checks {
namespace {

bool namesLine(const Finding &finding, const SourceLocation &location) {
  return sameLine(finding.location, location) ||
         std::ranges::any_of(finding.related, [&](const RelatedPlace &place) {
           return place.role != Role::Help && sameLine(place.location, location);
         });
}

} // namespace

void absorb(Finding &finding, const Finding &other) {
  bool previousIsNew = !namesLine(finding, other.location);
  if (previousIsNew) {
    const std::string gist = other.message.substr(0, other.message.find("; the "));
    const bool sameKernel = other.kernel == finding.kernel;
    finding.related.push_back(
        {other.location, (sameKernel ? "also here: " : "also in '" + other.kernel + "': ") + gist,
         Role::Access});
  }
  for (const RelatedPlace &place : other.related) {
    // One way to a launch is enough.
    if (place.role == Role::Launch && !place.message.starts_with("launched here")) {
      continue;
    }
    const bool followsItsAccess = previousIsNew;
    previousIsNew = place.role != Role::Help && !namesLine(finding, place.location);
    if (previousIsNew) {
      finding.related.push_back(place);
      if (place.role == Role::Caller && !followsItsAccess && !place.message.starts_with("also ")) {
        finding.related.back().message.insert(0, "also ");
      }
    }
  }
}

std::vector<SourceLocation> callersPart(const Finding &finding) {
  const std::vector<RelatedPlace> &related = finding.related;
  const auto other = std::ranges::find(related, Role::Access, &RelatedPlace::role);
  const auto isOwnCaller = [&](const SourceLocation &location) {
    return std::any_of(related.begin(), other, [&](const RelatedPlace &place) {
      return place.role == Role::Caller && place.location == location;
    });
  };
  if (std::ranges::find(related.begin(), other, Role::Caller, &RelatedPlace::role) == other) {
    return {};
  }
  const auto declaration =
      std::ranges::find(related.begin(), other, Role::Note, &RelatedPlace::role);
  if (declaration != other || other == related.end()) {
    return declaration != other ? std::vector{declaration->location}
                                : std::vector<SourceLocation>{};
  }
  std::vector<SourceLocation> places{other->location};
  const auto call = other + 1;
  if (call != related.end() && call->role == Role::Caller && !isOwnCaller(call->location)) {
    places.push_back(call->location);
  }
  return places;
}

void tidyRelated(Finding &finding) {
  std::vector<RelatedPlace> kept;
  for (RelatedPlace &place : finding.related) {
    if (std::ranges::none_of(kept, [&](const RelatedPlace &other) {
          return other.location == place.location && other.message == place.message;
        })) {
      kept.push_back(std::move(place));
    }
  }
  std::ranges::stable_sort(kept, {}, [](const RelatedPlace &place) {
    return std::pair(place.role == Role::Help, place.role == Role::Launch);
  });
  finding.related = std::move(kept);
}

} // namespace smemlint::checks
