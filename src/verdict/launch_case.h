#pragma once

#include "smemlint/verdict/siblings.h"
#include "verdict/status.h"
#include "verdict/weigh.h"

namespace smemlint::verdict {

/// All that is found out about one launch of a kernel.
class LaunchCase {
public:
  LaunchCase(Runner &runner, Experiments &experiments,
             std::span<const symbolic::Scenario> scenarios)
      : explorer(runner, scenarios), runner_(runner), experiments_(experiments) {}

  Explorer explorer;
  bool wasRun = false;
  bool proved = false;
  bool trustsDistinctIndexes = false;
  std::string unproved;                 ///< Why not.
  std::vector<std::string> assumptions; ///< What the proof takes for granted of data.

  [[nodiscard]] const symbolic::Launch &launch() const {
    return *explorer.scenarios().front().launch;
  }
  /// Whether the first run stands for all: nothing in it rested on an unknown.
  [[nodiscard]] bool firstRunIsExact() const;
  /// Weighs the sightings of the runs that were made since the last call.
  void weighNewRuns();
  /// Weighs the launch of a plan that CUDA refuses, if it does. Returns whether it does.
  bool weighCapacity(const Plan &plan);

  /// Whether any run shows a fault that takes other runs to weigh.
  [[nodiscard]] bool showsFault() const;
  /// Whether there is a fault of a kind that a proof rules out.
  [[nodiscard]] bool hasProvableFault() const;
  [[nodiscard]] bool hasUnclearFault() const;
  /// The conditions under which the faults that are not meant do not show.
  [[nodiscard]] std::vector<symbolic::Condition> conditions() const;
  /// A run that came to its end, and meets those conditions.
  [[nodiscard]] const Outcome *cleanRun() const;
  /// Looks for an input that meets what the kernel needs of its data too, for a GPU to replay.
  void findControl();
  void conclude(std::vector<Observation> &observations, Status &status) const;
  void noteFates(Siblings &siblings) const;

private:
  struct Entry {
    Sighting sighting;
    Weight weight;
  };

  /// Returns what the fault weighs, unless it was passed over.
  const Weight *add(const Outcome &outcome, const Sighting &sighting);
  void weighRun(const Outcome &outcome);

  Runner &runner_;
  Experiments &experiments_;
  size_t weighed_ = 0;
  bool weighedCapacity_ = false;
  std::optional<Outcome> control_;
  std::deque<Outcome> refusals_;
  std::vector<Entry> entries_;
};

bool meets(const Plan &plan, const symbolic::Condition &condition);

} // namespace smemlint::verdict
