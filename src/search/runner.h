#pragma once

#include "search/consensus.h"
#include "search/progress.h"

namespace smemlint::search {

/// Runs one kernel under any setup, and keeps count of the work done and the code covered.
class Runner {
public:
  Runner(const program::Program &program, const ExploreOptions &options);

  /// Runs with the least detail, and again with more if that leaves a doubt.
  RunResult run(const RunSetup &setup);
  void charge(uint64_t steps) { steps_ += steps; }

  [[nodiscard]] uint64_t steps() const { return steps_; }
  [[nodiscard]] bool lastRunCoveredMore() const { return coveredMore_; }
  [[nodiscard]] bool lastRunSawMore() const { return sawMore_; }
  [[nodiscard]] const program::Program &program() const { return graph_.program; }
  Progress &progress() { return progress_; }
  /// Whether there is any shared memory, barrier or doubtful loop to run for.
  [[nodiscard]] bool hasWork() const;
  [[nodiscard]] std::vector<std::string> gaps() const;

private:
  RunResult runAt(const RunSetup &setup, Detail detail);
  RunResult followUnwritten(const RunSetup &setup, const RunResult &doubtful, Detail present);
  RunResult runOn(const RunSetup &setup, Slice &slice, Detail detail);
  [[nodiscard]] Detail detailWanted(const RunResult &result, Detail present) const;
  void record(const RunSetup &setup, const RunResult &result);

  Graph graph_;
  LoopShapes shapes_;
  Progress progress_;
  std::array<std::optional<Slice>, 3> slices_;
  Detail detail_ = Detail::Addresses;
  std::set<uint64_t> clearedDoubts_;
  std::set<std::string> gaps_;
  uint64_t steps_ = 0;
  Lessons &lessons_;
  uint64_t cheapRun_;
  std::set<uint64_t> sightings_;
  bool coveredMore_ = false;
  bool sawMore_ = false;
  bool ranAny_ = false;
  bool ranToEnd_ = false;
  bool trapRestsOnGuess_ = false;
};

} // namespace smemlint::search
