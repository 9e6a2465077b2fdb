#pragma once

#include "prove/obligations.h"
#include "smemlint/symbolic/solver.h"

namespace smemlint::prove {

/// Puts formulas to the solver together with what is given, and reads inputs from its models.
class Questions {
public:
  using Answer = symbolic::Solver::Answer;

  Questions(const Terms &terms, symbolic::Solver &solver, const symbolic::Scenario &scenario,
            const std::map<ParameterSlot, uint64_t> &arguments);

  void give(ExprId fact);
  /// A Yes leaves a model that is as ordinary as the formula allows.
  Answer ask(ExprId formula);
  /// Whether it can hold with the inputs of the last model; that model is lost.
  bool holdsForSameInputs(ExprId formula);
  /// From the last model.
  Example example(ExprId formula);
  /// The loads of input data in an expression.
  [[nodiscard]] std::vector<ExprId> inputLoadsIn(ExprId root) const;

private:
  struct Given {
    ExprId fact = Pool::kTrue;
    std::vector<ExprId> unknowns;
  };

  [[nodiscard]] std::vector<ExprId> unknownsIn(ExprId root) const;
  [[nodiscard]] std::vector<ExprId> inputs() const;
  std::vector<ExprId> wishesFor(ExprId formula);

  const Terms &terms_;
  Pool &pool_;
  symbolic::Solver &solver_;
  const symbolic::Scenario &scenario_;
  const std::map<ParameterSlot, uint64_t> &arguments_;
  std::vector<Given> given_;
  ExprId allGiven_ = Pool::kTrue;
};

} // namespace smemlint::prove
