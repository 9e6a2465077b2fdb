#include "smemlint/verdict/excuses.h"

#include <array>

namespace smemlint::verdict {

using namespace execute;
using program::Program;

namespace {

bool isPlainWrite(uint16_t traits) {
  return (traits & (Trait::kWrite | Trait::kAtomic | Trait::kUpdate)) == Trait::kWrite;
}

bool arePlainWrites(const Sighting &race) {
  return isPlainWrite(race.traits) && isPlainWrite(race.otherTraits);
}

/// Both threads stored what the cell holds, so either order gives the same.
bool sameValue(const Program & /*program*/, const Sighting &sighting) {
  return sighting.has(kSameValue);
}

/// One thread polls a volatile or atomic flag that the other sets.
bool polledFlag(const Program & /*program*/, const Sighting &sighting) {
  const auto handsOver = [](uint16_t poll, uint16_t write) {
    return (poll & Trait::kPoll) != 0 && (write & Trait::kWrite) != 0 &&
           (write & (Trait::kVolatile | Trait::kAtomic)) != 0;
  };
  return sighting.is<UninitializedRead>() ? sighting.either(Trait::kPoll)
                                          : handsOver(sighting.traits, sighting.otherTraits) ||
                                                handsOver(sighting.otherTraits, sighting.traits);
}

/// One lane releases a stage after its warp has waited for a `wgmma`. The memory model does not
/// order the other lanes' earlier loads before that, but they have completed by then.
bool completedRead(const Program & /*program*/, const Sighting &sighting) {
  return sighting.has(kAfterWarpWait) &&
         (sighting.otherTraits & (Trait::kWrite | Trait::kAsync)) == 0;
}

/// Data selects one writer, as in `if (mine == maximum)`. That excuses the writers against each
/// other, not against other threads' reads.
bool selectedWriter(const Program & /*program*/, const Sighting &sighting) {
  return sighting.is<Race>() && arePlainWrites(sighting) && sighting.both(Trait::kDataControl);
}

/// Two plain stores at indexes from different data, which is taken to be a permutation.
bool permutation(const Program & /*program*/, const Sighting &sighting) {
  return sighting.has(kFromOtherData) && arePlainWrites(sighting);
}

/// Branches on data have given each thread a cell of its own: the owner of a run of equal keys, the
/// leader of a ballot, a rank.
bool ownedCell(const Program & /*program*/, const Sighting &sighting) {
  return sighting.is<Race>() && sighting.both(Trait::kDataIndexed) &&
         (sighting.has(kShapedByData) || sighting.both(Trait::kElected) ||
          (sighting.has(kFromOtherData) && sighting.either(Trait::kElected)));
}

/// An index from data that the source does not bound is taken to be inside its array, and on a cell
/// that was written.
bool trustedIndex(const Program & /*program*/, const Sighting &sighting) {
  return (sighting.is<OutOfBounds>() && sighting.has(kIndexUnbounded)) ||
         (sighting.is<UninitializedRead, Misaligned>() && sighting.has(kAtDataIndex));
}

/// Other data would have written the cell, and the data may well tell the reader so.
bool writtenForOtherData(const Program & /*program*/, const Sighting &sighting) {
  return sighting.has(kStoreSkippedByData);
}

/// A collective keeps the lanes of one warp in order by means of its own, and the ranks that it
/// computes from data differ. Between two calls, the fault is the reuse of their storage.
bool insideCollective(const Program & /*program*/, const Sighting &sighting) {
  const auto *race = std::get_if<Race>(&sighting.event);
  return race != nullptr && sighting.both(Trait::kCollective) &&
         (race->sameWarp || sighting.has(kAtDataIndex) || !sighting.has(kSameCollective));
}

/// Memory that the toolkit reserves for its own protocols.
bool toolkitScratch(const Program &program, const Sighting &sighting) {
  const auto *race = std::get_if<Race>(&sighting.event);
  const auto *read = std::get_if<UninitializedRead>(&sighting.event);
  return (race != nullptr || read != nullptr) &&
         isToolkitScratch(program, sighting.instruction,
                          race != nullptr ? race->later.object : read->access.object);
}

/// The effect of a barrier that parted the threads, or of a counter that lost an update. The cause
/// is reported.
bool consequence(const Program & /*program*/, const Sighting &sighting) {
  return (sighting.has(kOutOfStep) && sighting.is<Race, UninitializedRead, Divergence>()) ||
         (sighting.has(kAfterLostUpdate) && sighting.is<Race>() && !sighting.both(Trait::kUpdate));
}

/// A shortcut may have caused it. The shortcut is among the kernel's limits.
bool unfaithfulRun(const Program & /*program*/, const Sighting &sighting) {
  if (sighting.is<Race>()) {
    // Which copies a wait covers rests on counters that are only right on the program's own paths.
    return sighting.has(kOrderUnknown) ||
           (sighting.has(kOffPath) && (sighting.otherTraits & Trait::kAsync) != 0);
  }
  const auto *overrun = std::get_if<OutOfBounds>(&sighting.event);
  if (overrun != nullptr && sighting.has(kSizeUnknown) && overrun->access.offset >= 0 &&
      !overrun->subscript) {
    return true;
  }
  return sighting.has(kOffPath) && !sighting.is<PointerEscape, ExternAlias, WarpAccess>();
}

struct Excuse {
  std::string_view name;
  bool (*applies)(const Program &, const Sighting &);
};

constexpr std::array kExcuses{
    Excuse{"same-value", sameValue},
    Excuse{"polled-flag", polledFlag},
    Excuse{"completed-read", completedRead},
    Excuse{"selected-writer", selectedWriter},
    Excuse{"permutation", permutation},
    Excuse{"owned-cell", ownedCell},
    Excuse{"trusted-index", trustedIndex},
    Excuse{"written-for-other-data", writtenForOtherData},
    Excuse{"inside-collective", insideCollective},
    Excuse{"toolkit-scratch", toolkitScratch},
    Excuse{"consequence", consequence},
    Excuse{"unfaithful-run", unfaithfulRun},
};

} // namespace

bool isToolkitScratch(const Program &program, uint32_t instruction, uint32_t object) {
  const auto &frames = program.siteOf(instruction).frames;
  return program.language == program::Language::Cuda &&
         program.objects[object].declaration.file.empty() && !frames.empty() &&
         frames.front().library;
}

std::string_view excuseFor(const Program &program, const Sighting &sighting) {
  for (const Excuse &excuse : kExcuses) {
    if (excuse.applies(program, sighting)) {
      return excuse.name;
    }
  }
  return {};
}

} // namespace smemlint::verdict
