#pragma once

#include "smemlint/program/graph.h"

namespace smemlint::program {

/// How a loop moves towards its end.
struct LoopShape {
  std::vector<uint32_t> exitPhis;     ///< The header's phis that its exits depend on.
  std::vector<uint32_t> additivePhis; ///< Those that grow by the same amount in each trip.
  std::vector<uint32_t> results;      ///< Its registers that are used after it.
  bool progresses = false;            ///< Every trip recomputes one of the exit phis.
  bool watchesState = false;          ///< Its exits depend on memory or on other threads.
  bool polls = false;                 ///< It waits for a volatile or atomic shared cell.
  bool hasBlockBarrier = false;
  bool handshakes = false; ///< It has barriers that pair it with other code, trip by trip.
  bool writesShared = false;
  bool synchronises = false;
  bool onlyWaits = false; ///< It tests an mbarrier, and neither touches nor orders shared memory.
  /// After how many trips its counters give the same shared addresses and branches again, unless
  /// `tripsDiffer`.
  unsigned period = 2;
  bool tripsDiffer = false;

  [[nodiscard]] bool mayBeStuck() const { return !progresses && !watchesState; }
};

struct LoopShapes {
  explicit LoopShapes(const Graph &graph);

  std::vector<LoopShape> loops;
  /// By instruction: the loop that this comparison can end, or kNone.
  std::vector<uint32_t> boundOf;
  std::vector<bool> isPoll; ///< By instruction.
};

} // namespace smemlint::program
