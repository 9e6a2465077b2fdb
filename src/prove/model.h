#pragma once

#include "smemlint/program/graph.h"
#include "smemlint/symbolic/machine.h"

#include <string>

namespace smemlint::prove {

using namespace program;
using symbolic::ExprId;
using symbolic::kNoExpr;
using symbolic::Pool;
using symbolic::Range;

/// What an expression depends on, as Pool::Marks.
inline constexpr Pool::Marks kOnThread = 1U << 0U;
inline constexpr Pool::Marks kOnInputData = 1U << 1U; ///< The contents of global memory.
inline constexpr Pool::Marks kOnComputed = 1U << 2U;  ///< Any other value that is left free.
inline constexpr Pool::Marks kOnInputs = 1U << 3U;    ///< The launch's unknowns, the block's index.
inline constexpr Pool::Marks kOnPart = 1U << 4U;      ///< Which part of a wide access is meant.
inline constexpr unsigned kDeepestLoop = 24;
constexpr Pool::Marks onTrip(size_t depth) { return Pool::Marks{1} << (8 + 2 * depth); }
/// A stand-in for a phi, while its loop's recurrences are not yet solved.
constexpr Pool::Marks onStandIn(size_t depth) { return onTrip(depth) << 1U; }
inline constexpr Pool::Marks kOnTrips = 0x0055555555555500ULL;
inline constexpr Pool::Marks kOnStandIns = kOnTrips << 1U;
/// What each thread has its own of.
inline constexpr Pool::Marks kPrivate = kOnThread | kOnPart | kOnTrips;

/// Order is counted: two accesses that have passed equally many barriers are not ordered by them.
enum Counter : uint8_t {
  kPhase,     ///< Barriers of the whole block.
  kCommitted, ///< Groups of asynchronous copies,
  kCompleted, ///< those that the thread has waited for,
  kVisible,   ///< and those that it had waited for at its last barrier.
  kLanePhase, ///< `__syncwarp` among 2 lanes; then among 4, 8, 16 and 32.
  kCounters = kLanePhase + 5,
};
using Counters = std::array<ExprId, kCounters>;

/// A loop that is summarised by the number of a trip.
struct Trip {
  ExprId number = kNoExpr;
  ExprId last = kNoExpr; ///< The trip that leaves it.
};

/// An access to shared memory, by any thread in any trip.
struct Access {
  uint32_t instruction = 0;
  ExprId reached = Pool::kTrue;
  ExprId address = kNoExpr;
  ExprId bytes = kNoExpr;
  ExprId value = kNoExpr; ///< What a plain store writes, if that is known.
  Roots roots;
  bool writes = false;
  bool atomic = false;
  bool async = false;
  bool warpWide = false;
  Counters counters{};
  std::vector<std::pair<ExprId, uint64_t>> subscripts; ///< With their extents.
  std::vector<uint32_t> loops;                         ///< Indexes into Model::trips.
  std::vector<ExprId> literals;                        ///< The conjuncts of `reached`.
};

/// A place that threads must agree on reaching, given that both are in `context`.
struct Meeting {
  uint32_t site = 0;
  ExprId context = Pool::kTrue;
  ExprId reached = Pool::kTrue;
  ExprId phase = Pool::kFalse;
  unsigned lanes = 0; ///< Of the groups that must agree; 0 for the whole block.
};

/// What is known of a function's calls.
struct Meaning {
  std::vector<ExprId> parameters;
  ExprId fact = Pool::kTrue;
  ExprId step = Pool::kTrue; ///< Ties a trip to the one before. It is not followed further back.
  /// Of a counter, whose first parameter is the trip: its value at the end of the trip.
  ExprId next = kNoExpr;
};

/// One thread of a kernel, for all inputs.
struct Model {
  std::vector<Access> accesses;
  std::vector<Meeting> meetings;
  std::vector<std::pair<ExprId, ExprId>> returns; ///< Explicit ones: reached, and in which phase.
  std::vector<ExprId> assertions;
  std::vector<Trip> trips;
  std::vector<ExprId> privateUnknowns;
  std::unordered_map<int64_t, Meaning> meanings;    ///< By function.
  std::unordered_map<int64_t, uint32_t> inputLoads; ///< By function: one instruction that makes it.
  /// By block: the conditions under which it is reached. Incomplete if `abandoned`.
  std::vector<std::vector<ExprId>> visits;
  std::string unsupported; ///< What rules out a proof.
  bool abandoned = false;
};

} // namespace smemlint::prove
