#pragma once

#include "prove/effects.h"
#include "prove/recurrences.h"

namespace smemlint::prove {

/// Follows one symbolic thread through a kernel. A loop is unrolled if that takes few trips and its
/// values have no closed form; any other is followed once, with the trip as an unknown.
class Encoder {
public:
  Encoder(const Graph &graph, const Slice &slice, Pool &pool, Symbols &symbols,
          symbolic::Solver &solver, unsigned effort);

  Model encode();

private:
  /// An edge that leaves a loop, with the registers that are used after it.
  struct Exit {
    Edge edge;
    std::vector<ExprId> liveOut;
  };
  /// Where the threads of one trip have gone.
  struct Round {
    uint32_t loop = kNone;
    std::optional<Edge> repeat;
    std::vector<Exit> exits;
  };

  // encoder.cpp
  void findLiveOut();
  void walk(uint32_t first, uint32_t last);
  void runBlock(uint32_t index);
  void branch(uint32_t index);
  void send(uint32_t from, uint32_t target, PathId path);
  void route(Edge edge);
  Edge arrive(uint32_t index);
  Round runTrip(uint32_t loop, Edge entry);

  // loops.cpp
  void runLoop(uint32_t loop);
  std::optional<Recurrences> probe(uint32_t loop, const Edge &entry);
  std::optional<std::vector<Exit>> unroll(uint32_t loop, Edge entry, unsigned mostTrips,
                                          const Recurrences &values);
  std::vector<Exit> summarise(uint32_t loop, Edge entry, Recurrences values, ExprId anyTrip,
                              std::pair<int64_t, bool> bound);
  /// The last trip that any thread can reach, and whether all reach it.
  std::pair<int64_t, bool> boundTrips(const Recurrences &values, ExprId trip);
  ExprId atTrip(ExprId value, ExprId trip, ExprId number);
  void leave(uint32_t loop, PathId entry, std::vector<Exit> exits);
  [[nodiscard]] Roots writesOf(uint32_t loop) const;

  const Graph &graph_;
  const Program &program_;
  const Slice &slice_;
  Pool &pool_;
  Symbols &symbols_;
  symbolic::Solver &solver_;
  Model model_;
  Paths paths_;
  Effects effects_;
  Position &at_;
  std::vector<std::vector<Edge>> incoming_;    ///< By block.
  std::vector<std::vector<PathId>> rejoining_; ///< By block: paths all of whose threads come to it.
  std::vector<std::vector<uint32_t>> liveOut_; ///< By loop.
  Round round_;
  int64_t work_; ///< The instructions that may still be followed.
};

} // namespace smemlint::prove
