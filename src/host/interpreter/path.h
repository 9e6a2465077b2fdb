#pragma once

#include "host/interpreter/memory.h"

namespace smemlint::host {

/// The state of the host on a set of paths that have met.
///
/// A fork splits a path's weight at random, and a meeting adds weights. So a weight that equals the
/// one before a fork shows that all of that fork's paths are back, and its guard can go.
struct Path {
  struct Guard {
    TermId condition = kNothing;
    uint64_t weightBefore = 0;
    const clang::Stmt *place = nullptr;

    bool operator==(const Guard &) const = default;
  };
  bool live = false;
  uint64_t weight = 0;
  std::vector<Guard> guards;
  Heap heap;
};

TermId conjunction(Terms &terms, std::span<const Path::Guard> guards);

/// Forks and joins paths.
class Paths {
public:
  Paths(Terms &terms, Memory &memory) : terms_(terms), memory_(memory) {}

  /// The value of a condition, if it is constant or the guards settle it.
  std::optional<bool> decide(const Path &path, TermId condition);
  /// Narrows `path` to where the condition holds, and returns the rest.
  Path fork(Path &path, TermId condition, const clang::Stmt *place);
  /// Joins `other` into `path`.
  void join(Path &path, Path other);

private:
  std::optional<bool> follows(TermId fact, TermId condition, unsigned depth);

  Terms &terms_;
  Memory &memory_;
  uint64_t forks_ = 0;
};

} // namespace smemlint::host
