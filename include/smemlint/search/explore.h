#pragma once

#include "smemlint/search/runner.h"

#include <deque>

namespace smemlint::search {

/// Chooses the runs of one launch. The steps are independent, so that a caller can take each for
/// all launches before the next, and leave out those that a proof makes needless.
class Explorer {
public:
  Explorer(Runner &runner, std::span<const symbolic::Scenario> scenarios)
      : runner_(runner), progress_(runner.progress), scenarios_(scenarios),
        lessons_(*runner.options.lessons) {}

  void runFirstScenario();
  /// The other scenarios, with their ragged tails and other blocks.
  void varyScenarios();
  /// Other data, other orders of the warps, other places in global memory.
  void varyData();
  /// Turns branches, on inputs and on data, that hide code or a loop's second trip.
  void reachFurther();
  /// What depends on how loops end is out of the solver's sight, but often within luck's.
  void tryRandomInputs();
  /// Small inputs, where generous ones left an array or took a shortcut.
  void trySmallInputs();
  /// One run in which no loop is shortened, where some loop has been in all runs.
  void finishShortenedLoops();
  /// A fault under a guessed shape says little if the kernel is sound under another: that one is
  /// then the better guess, and its runs replace the others.
  void improveGuessedShape();

  /// Runs a plan that comes from elsewhere, and keeps its outcome with the others.
  const Outcome &add(const Plan &plan);

  [[nodiscard]] std::span<const symbolic::Scenario> scenarios() const { return scenarios_; }
  /// The first is the most generic one that passes the kernel's assertions, if any does.
  [[nodiscard]] const std::deque<Outcome> &outcomes() const { return outcomes_; }
  /// Runs under other guessed shapes that fit the arrays and the barriers too.
  [[nodiscard]] const std::vector<Outcome> &otherShapes() const { return otherShapes_; }
  /// Whether a guessed shape was given up because it showed a fault.
  [[nodiscard]] bool droppedFaultyShape() const { return droppedFaultyShape_; }
  /// Whether a step was left out because it had not paid in other instances of the template.
  [[nodiscard]] bool skippedMoves() const { return skippedMoves_; }
  /// Whether the budget allows more runs that look for something in particular.
  [[nodiscard]] bool mayReach() const;
  /// The same for runs that only vary the inputs.
  [[nodiscard]] bool mayVary() const;
  /// The first plan with each input as small as the guards allow.
  [[nodiscard]] std::optional<Plan> smallPlan(uint64_t size = kSmallSize);

private:
  using Move = Lessons::Move;
  /// A run whose path later runs start from.
  struct Explored {
    Plan plan;
    Path path;
    std::vector<Move> moves; ///< Those that led to it.
    uint16_t taints = 0;
    bool choseData = false;
    bool sawTileCount = false;
    bool finished = true; ///< Within its budget. If not, nor would a run that is much like it.
  };

  [[nodiscard]] bool addsSomething(const symbolic::Scenario &scenario) const;
  [[nodiscard]] uint64_t keyOfBranch(uint32_t branch) const;
  bool isPromising(Move move);
  Explored keep(Outcome outcome);
  Explored run(const Plan &plan) { return keep(runner_.run(plan)); }
  Explored follow(const Explored &from, Move move, const Plan &plan);
  void runScenario(const symbolic::Scenario &scenario);
  void turnDecisions(Explored &from);
  void reachThroughData(Explored &from);
  /// Returns whether the shape fits the arrays and the barriers, and leaves no more cells
  /// unwritten. Sets `sound`.
  bool tryShape(Dim3 shape, std::span<const Outcome *const> faulty, bool &sound);

  Runner &runner_;
  Progress &progress_;
  std::span<const symbolic::Scenario> scenarios_;
  Lessons &lessons_;
  size_t next_ = 0;    ///< The first scenario not yet considered.
  size_t reached_ = 0; ///< The first explored run whose branches are not yet considered.
  unsigned solved_ = 0;
  unsigned contraryRuns_ = 0;
  std::map<std::pair<uint32_t, bool>, unsigned> attempts_;
  std::deque<Outcome> outcomes_;
  std::deque<Explored> explored_;
  std::vector<Outcome> otherShapes_;
  std::optional<Dim3> guessedShape_;
  bool droppedFaultyShape_ = false;
  bool skippedMoves_ = false;
};

} // namespace smemlint::search
