#pragma once

#include "prove/model.h"

namespace smemlint::prove {

/// Adds what the model knows of the functions in a formula, and gives the formula to a second
/// thread.
class Facts {
public:
  /// One call of a counter's function.
  struct Count {
    int64_t function = 0;
    ExprId call = kNoExpr;
    ExprId next = kNoExpr;
  };
  struct Known {
    ExprId facts = Pool::kTrue;
    std::vector<Count> counts;
  };

  Facts(Pool &pool, const Model &model) : pool_(pool), model_(model) {}

  Known about(std::span<const ExprId> roots);
  /// Counters do not fall from one trip to a later one. The second list is the other thread's.
  ExprId order(const std::vector<Count> &own, const std::vector<Count> &others);
  /// The same expression for the other thread, in trips of its own.
  ExprId forOther(ExprId id);
  /// The same for the other thread in the same trips.
  ExprId forOtherInStep(ExprId id);
  /// An unknown that each thread has its own of.
  ExprId privateUnknown(Range range);

private:
  void cloneNewUnknowns();

  Pool &pool_;
  const Model &model_;
  size_t cloned_ = 0;
  Pool::Substitution other_;
  Pool::Substitution inStep_;
};

} // namespace smemlint::prove
