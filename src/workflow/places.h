#pragma once

#include "smemlint/report/report.h"

#include <vector>

namespace smemlint::workflow {

/// Where a fault is: the finding's own place first, then the other accesses that take part.
inline std::vector<SourceLocation> faultPlaces(const Finding &finding) {
  std::vector<SourceLocation> places{finding.location};
  for (const RelatedPlace &related : finding.related) {
    if (related.role == RelatedPlace::Role::Access) {
      places.push_back(related.location);
    }
  }
  return places;
}

} // namespace smemlint::workflow
