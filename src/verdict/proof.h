#pragma once

#include "smemlint/prove/prover.h"
#include "verdict/launch_case.h"

namespace smemlint::verdict {

/// Tries to prove one launch. Each counterexample is replayed, and only what that run shows counts:
/// a fault, a condition to go on under, or else a claim that stays open.
class Proof {
public:
  /// `budget` is in the solver's resources.
  Proof(Runner &runner, LaunchCase &launch, std::string architecture, uint64_t budget);

  /// Sets `proved`, `unproved` and `assumptions` of the launch.
  void attempt();
  /// Instead of that, for a caller who only asks what can be reached.
  void makeModel();
  /// Runs the inputs that leave cells unwritten, and those at the edges of the host's guards.
  void probeUnwritten();
  /// Returns whether no input reaches the block. Otherwise it runs one that may.
  bool refuteOrReach(uint32_t block);
  [[nodiscard]] uint64_t spent() const { return spent_ + prover_->spent(); }

private:
  void start(Detail detail);
  [[nodiscard]] std::optional<Plan> planFor(const prove::Example &example) const;
  /// Returns whether any run showed a fault.
  bool replay(const prove::Doubt &doubt, Plan plan);
  /// Returns whether the prover can go on under a new condition.
  bool resolve(const prove::Doubt &doubt);
  void attemptCase();
  void conclude();
  void probeEdges();

  Runner &runner_;
  LaunchCase &launch_;
  std::string architecture_;
  uint64_t budget_;
  uint64_t spent_ = 0;
  Plan generic_;
  std::vector<bool> exempt_;
  symbolic::Scenario whole_; ///< The launch, with its guessed sides fixed.
  symbolic::Scenario case_;  ///< What the prover is given: that, or one case of it.
  std::optional<prove::Prover> prover_;
  std::set<prove::Trust> trusted_;
  std::vector<symbolic::Condition> assumed_;
  bool comparesValues_ = false;
  bool showedNothing_ = false;
};

} // namespace smemlint::verdict
