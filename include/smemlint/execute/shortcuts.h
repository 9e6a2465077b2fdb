#pragma once

#include "smemlint/program/program.h"

namespace smemlint::execute {

/// Something that a run left out or guessed.
struct Shortcut {
  enum class Kind : uint8_t {
    AlikeTrips, ///< Trips that do what earlier ones did were skipped.
    OtherTrips, ///< Trips that may differ were skipped.
    CutLoop,    ///< The loop was left before its end.
    StuckLoop,  ///< The run ended in a loop that may not.
    OutOfSteps,
    UnknownCall, ///< `text` names it.
    UnknownBytes,
    UnknownCluster,
    UnknownMBarrier,
    UnknownDescriptor,
    UnknownBox,
    UnknownWait,
    HugeCopy,
    UnwrittenValues, ///< Where the values of unwritten cells go was not followed.
    StoredValues,    ///< Stores that collide were not compared.
  };
  Kind kind = Kind::AlikeTrips;
  uint32_t site = 0;
  uint32_t text = program::kNone;

  auto operator<=>(const Shortcut &) const = default;
};

/// The shortcut as the user is told of it.
Limit describe(const program::Program &program, const Shortcut &shortcut);

/// "file.cu:12"
std::string placeOf(const program::Site &site);

} // namespace smemlint::execute
