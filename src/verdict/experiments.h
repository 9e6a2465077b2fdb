#pragma once

#include "smemlint/search/explore.h"

namespace smemlint::verdict {

using namespace search;
using symbolic::Input;

/// Runs a kernel with other values, to learn which of them a fault depends on.
class Experiments {
public:
  struct Result {
    enum class Kind : uint8_t {
      Refused, ///< By the host's guards, by CUDA, or by an assertion.
      Silent,  ///< The run says nothing: it did not get there, or left the array.
      Clean,
      Faulty,
    };
    Kind kind = Kind::Refused;
    const Outcome *outcome = nullptr;
    const Sighting *sighting = nullptr; ///< If it is faulty.

    [[nodiscard]] bool clean() const { return kind == Kind::Clean; }
    [[nodiscard]] bool faulty() const { return kind == Kind::Faulty; }
  };

  Experiments(Runner &runner, std::string architecture);

  Result testOneBlock(const Plan &plan, const Sighting &fault);
  /// Whether a plan shows a fault, in its own block or else in the grid's last that has work.
  Result test(const Plan &plan, const Sighting &fault);
  /// The same with another value for one input, or the nearest that the guards allow in that
  /// direction.
  Result test(const Plan &plan, const Input &input, int64_t value, const Sighting &fault,
              int direction = 0);
  [[nodiscard]] std::optional<Plan> change(const Plan &plan, const Input &input, int64_t value,
                                           int direction = 0) const;
  /// What an earlier run says of a fault.
  [[nodiscard]] Result read(const Outcome &outcome, const Sighting &fault) const;

  /// A run that CUDA refuses for its shared memory, if it does.
  [[nodiscard]] std::optional<Outcome> refusal(const Plan &plan) const;
  /// The largest dynamic size below the scenario's that CUDA accepts.
  [[nodiscard]] int64_t mostDynamicBytes(symbolic::Scenario scenario) const;
  /// How many trials were not made, for lack of budget.
  [[nodiscard]] uint64_t refused() const { return refused_; }
  [[nodiscard]] const Program &program() const { return runner_.program(); }
  [[nodiscard]] const LoopShapes &shapes() const { return runner_.shapes; }
  [[nodiscard]] const Graph &graph() const { return runner_.graph; }

private:
  [[nodiscard]] bool hasStepsLeft() const;

  Runner &runner_;
  std::string architecture_;
  uint64_t staticBytes_;
  uint64_t spent_ = 0;
  uint64_t refused_ = 0;
  std::map<uint64_t, Outcome> outcomes_; ///< By a hash of the plan.
};

/// The same kind of event at the same instructions, within a warp or not.
bool isSameFault(const Sighting &a, const Sighting &b);

} // namespace smemlint::verdict
