#pragma once

#include "smemlint/execute/events.h"

namespace smemlint::execute {

/// What is known of one access.
struct Trait {
  enum Flag : uint16_t {
    kWrite = 1U << 0U,
    kUpdate = 1U << 1U,
    kAtomic = 1U << 2U,
    kVolatile = 1U << 3U,
    kPoll = 1U << 4U,
    kAsync = 1U << 5U,
    kWarpWide = 1U << 6U,
    kCollective = 1U << 7U,
    kDataIndexed = 1U << 8U,
    kAssumedAddress = 1U << 9U,
    kAssumedControl = 1U << 10U,
    kDataControl = 1U << 11U, ///< Its own data led the thread here.
    kElected = 1U << 12U,     ///< An equality of data, which may hold for one thread only, did.
  };
};

/// Facts about how an event came about. The run only states them; `verdict` says what they mean.
enum Circumstance : uint32_t {
  kUnderAssumption = 1U << 0U,  ///< A branch on an unknown input or on data led here.
  kAtAssumedAddress = 1U << 1U, ///< An unknown input is part of the address or of the limit.
  kAtDataIndex = 1U << 2U,
  kIndexUnbounded = 1U << 3U,      ///< The index is data that the source does not bound.
  kSizeUnknown = 1U << 4U,         ///< Nothing is known of the launch's dynamic bytes.
  kOffPath = 1U << 5U,             ///< A shortcut has taken the run off the program's own paths.
  kOrderUnknown = 1U << 6U,        ///< A shortcut may have left out what orders the two accesses.
  kSameValue = 1U << 7U,           ///< Both threads stored the value that the cell holds.
  kValuesUnknown = 1U << 8U,       ///< The run did not compute what the two stores wrote.
  kUseUnknown = 1U << 9U,          ///< The run did not follow where the unwritten value goes.
  kFromOtherData = 1U << 10U,      ///< The two indexes come from different data.
  kShapedByData = 1U << 11U,       ///< Branches on data have shaped the later index.
  kAfterLostUpdate = 1U << 12U,    ///< The array is indexed by a counter that has lost an update.
  kOutOfStep = 1U << 13U,          ///< The threads have parted at a barrier, and not met again.
  kStoreSkippedByData = 1U << 14U, ///< Other data would have stored to this array.
  kSameCollective = 1U << 15U,     ///< One call of a CUB collective makes both accesses.
  /// The earlier access's warp then waited for a `wgmma`, and the later thread has heard of that.
  kAfterWarpWait = 1U << 24U,
};

/// An event of one run.
struct Sighting {
  Event event;
  uint64_t key = 0; ///< Equal for the same fault in different runs.
  uint32_t instruction = program::kNone;
  uint32_t otherInstruction = program::kNone;
  uint32_t circumstances = 0;
  uint16_t traits = 0;      ///< Of the access, or of a race's later one.
  uint16_t otherTraits = 0; ///< Of a race's earlier access.

  [[nodiscard]] bool has(uint32_t any) const { return (circumstances & any) != 0; }
  [[nodiscard]] bool either(unsigned trait) const { return ((traits | otherTraits) & trait) != 0; }
  [[nodiscard]] bool both(unsigned trait) const {
    return (traits & trait) != 0 && (otherTraits & trait) != 0;
  }
  template <typename... Kinds> [[nodiscard]] bool is() const {
    return (std::holds_alternative<Kinds>(event) || ...);
  }
};

} // namespace smemlint::execute
