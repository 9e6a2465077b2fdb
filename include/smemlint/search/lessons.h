#pragma once

#include "smemlint/program/program.h"

#include <span>
#include <unordered_map>

namespace smemlint::search {

/// What the search for unreached code has learnt from the earlier instances of a template.
class Lessons {
public:
  /// Names one step of the search, such as a second attempt to turn a branch, in all instances.
  using Move = uint64_t;

  void beginInstance() { ++instance_; }
  /// A move that has never paid is made only by the first, second, fourth, eighth... instance that
  /// wants it.
  bool isPromising(Move move);
  void notePaid(std::span<const Move> moves);

  /// A run with hashes for values had to be repeated without, so the next would have to be too.
  bool needsExactValues = false;

private:
  struct Tally {
    unsigned wantedBy = 0;
    unsigned lastInstance = 0;
    bool paid = false;
  };

  std::unordered_map<Move, Tally> tallies_;
  unsigned instance_ = 0;
};

/// Equal for the same source place and call chain in any instance.
uint64_t keyOf(const program::Site &site);

} // namespace smemlint::search
