#pragma once

#include "smemlint/symbolic/pool.h"

#include <memory>

namespace smemlint::symbolic {

/// Decides formulas of a pool. This is the only code that talks to Z3, which is given nothing but
/// linear arithmetic: a product is a variable, tied to its factors by lemmas as models call for
/// them. Work is bounded by Z3's count of resources, never by the clock, so answers repeat.
class Solver {
public:
  enum class Answer : uint8_t { No, Yes, Unknown };

  /// `effort` multiplies what one question may cost.
  explicit Solver(Pool &pool, unsigned effort = 1);
  Solver(const Solver &) = delete;
  Solver &operator=(const Solver &) = delete;
  ~Solver();

  /// Whether the formula can hold. Of the wishes, which go from the least to the most dear, the
  /// model meets as many as it readily can.
  Answer solve(ExprId formula, std::span<const ExprId> wishes = {});
  /// Under the model of the last Yes.
  int64_t valueOf(ExprId id);
  /// In Z3's resources.
  [[nodiscard]] uint64_t spent() const;

private:
  struct State;
  Pool &pool_;
  unsigned effort_;
  std::unique_ptr<State> state_; ///< Made when the first question needs it.
};

} // namespace smemlint::symbolic
