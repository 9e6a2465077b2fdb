#include "smemlint/search/lessons.h"

#include "smemlint/execute/value.h"

#include <bit>

namespace smemlint::search {

using execute::mix;

bool Lessons::isPromising(Move move) {
  Tally &tally = tallies_[move];
  if (tally.lastInstance != instance_) {
    tally.lastInstance = instance_;
    ++tally.wantedBy;
  }
  return tally.paid || std::has_single_bit(tally.wantedBy);
}

void Lessons::notePaid(std::span<const Move> moves) {
  for (const Move move : moves) {
    tallies_[move].paid = true;
  }
}

uint64_t keyOf(const program::Site &site) {
  uint64_t key = 0;
  for (const program::Site::Frame &frame : site.frames) {
    key = mix(mix(key, frame.location.line), frame.location.column);
  }
  return key;
}

} // namespace smemlint::search
