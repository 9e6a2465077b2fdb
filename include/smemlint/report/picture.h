#pragma once

#include "smemlint/support/source_location.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace smemlint {

/// What a few threads do, in the order that shows a fault.
struct Timeline {
  struct Step {
    enum class Kind : uint8_t {
      Action,
      Conflict, ///< An action at fault. Two of them are joined by an arrow.
      Wait,     ///< The lane stays here.
      Repeat,   ///< The lane does this for ever.
      Barrier,  ///< This and the next two cross all lanes.
      Missing,  ///< The barrier or wait that would mend the fault.
      Event,    ///< Such as the start of a loop's next trip.
    };
    Kind kind = Kind::Action;
    uint32_t lane = 0;
    std::string label;
    SourceLocation location;

    SMEMLINT_FIELDS(kind, lane, label, location)
  };
  std::vector<std::string> lanes;
  std::vector<Step> steps;

  SMEMLINT_FIELDS(lanes, steps)
};

/// Stretches of memory, in rows over one axis.
struct Layout {
  struct Stretch {
    enum class Kind : uint8_t { Owned, Neutral, Faulty, Absent };
    Kind kind = Kind::Owned;
    std::string row; ///< Stretches with the same title share a row.
    int64_t begin = 0;
    int64_t end = 0;
    std::string label;

    SMEMLINT_FIELDS(kind, row, begin, end, label)
  };
  /// A line across all rows, such as the end of an array.
  struct Bound {
    int64_t at = 0;
    std::string label;

    SMEMLINT_FIELDS(at, label)
  };
  std::string unit = "byte";
  std::vector<Stretch> stretches;
  std::vector<Bound> bounds;

  SMEMLINT_FIELDS(unit, stretches, bounds)
};

/// One warp's access, as the banks see it.
struct BankUse {
  std::vector<int> bankOfLane; ///< Of the lane's first word; negative if it takes no part.
  std::vector<unsigned> turns; ///< By bank: how many different words it serves one by one.

  SMEMLINT_FIELDS(bankOfLane, turns)
};

/// What the HTML report draws for a finding.
struct Picture {
  std::optional<Timeline> timeline;
  std::optional<Layout> layout;
  std::optional<BankUse> banks;

  SMEMLINT_FIELDS(timeline, layout, banks)
};

} // namespace smemlint
