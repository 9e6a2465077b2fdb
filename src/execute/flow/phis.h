#pragma once

#include "execute/values/evaluator.h"

namespace smemlint::execute {

/// Moves values along an edge into the phis of its target.
class Phis : Part {
public:
  Phis(const Part &run, Evaluator &values)
      : Part(run), values_(values), joinsData_(program_.blocks.size()) {}

  /// What a phi gets from the running group's block.
  [[nodiscard]] Lanes incoming(const Phi &phi) const;
  void movePhis(uint32_t target);
  /// The block's phis tell apart threads that their own data sent different ways.
  void markAsData(uint32_t block) { joinsData_[block] = true; }

private:
  Evaluator &values_;
  std::vector<bool> joinsData_;
  std::vector<Value> scratch_;
  std::vector<Lanes> movingLanes_;
  std::vector<Numbers> movingNumbers_;
};

} // namespace smemlint::execute
