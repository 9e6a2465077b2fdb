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
    OutsideCluster, ///< A block was named that the launch's cluster does not have.
    UnknownMBarrier,
    UnknownDescriptor,
    UnknownBox, ///< `object` and `offset` say where the tensor map lies, if that is known.
    UnknownWait,
    HugeCopy,
    UnwrittenValues, ///< Where the values of unwritten cells go was not followed.
    StoredValues,    ///< Stores that collide were not compared.
  };
  Kind kind = Kind::AlikeTrips;
  uint32_t site = 0;
  uint32_t text = program::kNone;
  uint32_t object = program::kNone;
  uint32_t offset = 0;

  auto operator<=>(const Shortcut &) const = default;
};

/// The shortcut as the user is told of it.
Limit describe(const program::Program &program, const Shortcut &shortcut);

/// "file.cu:12"
std::string placeOf(const program::Site &site);

} // namespace smemlint::execute
