#pragma once

#include "execute/detect/detector.h"
#include "execute/flow/phis.h"
#include "execute/sync/pipelines.h"

namespace smemlint::execute {

/// Counts trips, finds loops that are stuck, and shortens those that would cost too much.
class Loops : Part {
public:
  Loops(const Part &run, Evaluator &values, Detector &detector, Phis &phis, Pipelines &pipelines)
      : Part(run), values_(values), detector_(detector), phis_(phis), pipelines_(pipelines),
        costs_(program_.loops.size()) {}

  void watchBound(const Instruction &instruction, uint32_t loop);
  void enterLoop(uint32_t loop);
  void repeatLoop(uint32_t loop);
  /// The side of this branch that leaves a loop which has gone on too long with no end in sight.
  std::optional<bool> forcedExit();

private:
  struct Cost {
    uint64_t atEntry = 0;
    uint64_t atTrip = 0;
    uint64_t allowed = 0;
    std::optional<uint64_t> remaining; ///< Trips until a bound is met, as this trip shows.
    /// By a hash of the phis that do not just add up: the last trip that had those values.
    std::unordered_map<uint64_t, uint32_t> history;
  };

  [[nodiscard]] std::optional<ThreadId> findStuckThread(uint32_t loop) const;
  [[nodiscard]] bool isShortInPipeline(uint32_t loop) const;
  uint64_t tripsToSkip(uint32_t loop);
  void skipTrips(uint32_t loop, uint64_t trips);

  Evaluator &values_;
  Detector &detector_;
  Phis &phis_;
  Pipelines &pipelines_;
  std::vector<Cost> costs_;
  std::unordered_map<uint32_t, std::vector<std::pair<uint32_t, int64_t>>> boundGaps_;
};

} // namespace smemlint::execute
