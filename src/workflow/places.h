#pragma once

#include "smemlint/report/report.h"

#include <algorithm>
#include <vector>

namespace smemlint::workflow {

/// Where a fault is: the finding's own place first, then the other accesses that take part, or
/// the related places of other `roles`.
inline std::vector<SourceLocation> faultPlaces(const Finding &finding,
                                               std::initializer_list<RelatedPlace::Role> roles = {
                                                   RelatedPlace::Role::Access}) {
  std::vector<SourceLocation> places{finding.location};
  for (const RelatedPlace &related : finding.related) {
    if (std::ranges::find(roles, related.role) != roles.end()) {
      places.push_back(related.location);
    }
  }
  return places;
}

} // namespace smemlint::workflow
