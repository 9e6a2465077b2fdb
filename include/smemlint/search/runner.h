#pragma once

#include "smemlint/search/lessons.h"
#include "smemlint/search/plan.h"
#include "smemlint/search/progress.h"

namespace smemlint::search {

struct Options {
  /// The sightings that are no faults, and so not worth a closer look.
  std::function<bool(const Sighting &)> isExcused;
  bool warpAccesses = false;
  unsigned effort = 1; ///< Multiplies every budget.
  /// How many instances of this kernel's template are explored. They share some of the work.
  unsigned instances = 1;
  Lessons *lessons = nullptr; ///< The same for all of them. Must be set.

  /// One instance's part of a budget that all share, down to a floor. Very many share the floors
  /// too.
  [[nodiscard]] uint64_t shareOf(uint64_t budget, uint64_t floor, unsigned mostFloors = 64) const {
    return std::max(budget, floor * std::min(instances, mostFloors)) / instances * effort;
  }
};

/// Runs one kernel under any plan, and keeps count of the work done and the code covered.
class Runner {
public:
  /// Whether a run is repeated to learn what colliding stores wrote and where unwritten values go.
  enum class Doubts : uint8_t { Ignore, SettleOnce, Settle };

  Runner(const Program &program, Options options);

  const Graph graph;
  const LoopShapes shapes;
  const Options options;
  Progress progress;

  /// Runs with the least detail, and again with more if that leaves a doubt.
  Outcome run(const Plan &plan, Doubts doubts = Doubts::SettleOnce);
  void charge(uint64_t steps) { steps_ += steps; }

  [[nodiscard]] uint64_t steps() const { return steps_; }
  /// Those of counterexamples, which `steps` leaves out.
  [[nodiscard]] uint64_t replaySteps() const { return replaySteps_; }
  /// Those of every run, whatever its purpose.
  [[nodiscard]] uint64_t allSteps() const { return allSteps_; }
  [[nodiscard]] bool ranOutOfSteps() const { return ranOutOfSteps_; }
  [[nodiscard]] bool lastRunCoveredMore() const { return coveredMore_; }
  [[nodiscard]] bool lastRunSawMore() const { return sawMore_; }
  [[nodiscard]] const Program &program() const { return graph.program; }
  [[nodiscard]] uint32_t mostThreads() const;
  /// Whether there is any shared memory, barrier or doubtful loop to run for.
  [[nodiscard]] bool hasWork() const;
  /// Whether two scenarios agree in all that can decide an address, a branch or a barrier.
  bool runsAlike(const symbolic::Scenario &a, const symbolic::Scenario &b);
  const Slice &slice(Detail detail) { return sliceAt(detail); }

private:
  Slice &sliceAt(Detail detail);
  Outcome runOn(const Plan &plan, Slice &slice, Detail detail);
  Outcome followUnwritten(const Plan &plan, const std::set<uint32_t> &loads, Detail present);
  [[nodiscard]] bool isCheap(const RunResult &result) const;
  Outcome settle(Outcome outcome, Doubts doubts);
  void record(const Outcome &outcome);

  std::array<std::optional<Slice>, 3> slices_;
  Detail detail_ = Detail::Addresses;
  std::set<uint64_t> clearedDoubts_; ///< By the key of their sighting.
  std::set<uint64_t> borneOut_;      ///< The same. Costly runs keep their detail once one recurs.
  uint64_t steps_ = 0;
  uint64_t replaySteps_ = 0;
  uint64_t allSteps_ = 0;
  uint64_t longestRun_ = 0;
  bool ranOutOfSteps_ = false;
  std::set<uint64_t> sightings_;
  bool coveredMore_ = false;
  bool sawMore_ = false;
};

/// Whether two scenarios differ only in their samples of what their launches leave open.
bool fixTheSame(const symbolic::Scenario &a, const symbolic::Scenario &b);

/// The inputs that a run read, or that its block and its bytes are computed from. A guessed side
/// of the block is none.
std::vector<symbolic::Input> inputsOf(const Program &program, const Plan &plan, const Path &path);

} // namespace smemlint::search
