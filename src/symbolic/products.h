#pragma once

#include "smemlint/symbolic/pool.h"

#include <functional>
#include <map>

namespace smemlint::symbolic {

/// What linear arithmetic needs to be told about the products in a formula.
class Products {
public:
  explicit Products(Pool &pool) : pool_(pool) {}

  /// Notes the products among the terms of a sum.
  void note(ExprId sum);
  [[nodiscard]] bool empty() const { return groups_.empty(); }
  /// Products with a common factor are ordered as their other factors are.
  std::vector<ExprId> orderLemmas();
  /// True statements that a model with wrong products breaks; none if all are right.
  std::vector<ExprId> corrections(const std::function<int64_t(ExprId)> &valueOf);
  /// Equations that fix one factor of each product at its value.
  std::vector<ExprId> pins(const std::function<int64_t(ExprId)> &valueOf);

private:
  Pool &pool_;
  /// By factor: what it is multiplied with. Sums come as a whole too.
  std::map<ExprId, std::vector<ExprId>> groups_;
  std::vector<ExprId> products_;
};

} // namespace smemlint::symbolic
