#pragma once

#include "search/scenario/block_shapes.h"
#include "smemlint/symbolic/launch.h"
#include "smemlint/symbolic/pool.h"

#include <span>

namespace smemlint::search {

using namespace symbolic;

/// The kind of values that a scenario should have.
struct Goal {
  enum class Sizes : uint8_t {
    Generic,
    Ragged,
    Small,
    BeyondGrid, ///< More work than a capped grid covers at once, so that its blocks loop.
  };
  Sizes sizes = Sizes::Generic;
  Dim3 block;             ///< The shape to come close to, where the launch leaves a choice.
  bool insistent = false; ///< The user asked for that shape.
};

/// Finds plausible values for the unknowns of a launch, by improving one unknown at a time.
class ValueSearch {
public:
  ValueSearch(const Launch &launch, BlockShapes &shapes);

  /// Starts from `start` if it is not empty.
  std::vector<int64_t> find(const Goal &goal, std::span<const int64_t> start = {});
  /// Whether the last values found satisfy the guards and make a launch that CUDA accepts.
  [[nodiscard]] bool valid() const;

  /// Later searches keep this value.
  void fix(size_t unknown, int64_t value) { ranges_[unknown] = {value, value}; }

  [[nodiscard]] bool hasCappedGrid() const { return !caps_.empty(); }

private:
  /// A Select that takes a default, unless something unrelated to both sides overrides it.
  struct Default {
    ExprId condition;
    bool taken;
  };

  /// An extent of the grid that is `min(work, limit)`, where only `work` is known to the kernel.
  struct Cap {
    ExprId work;
    ExprId limit;
  };

  /// The parts of a launch that have a cost.
  struct Parts {
    std::vector<ExprId> guards;
    std::vector<ExprId> arguments;
    std::vector<ExprId> divisors;
    std::vector<Default> defaults;
    bool shape = false; ///< The grid, the block and the bytes.
  };

  void findDependents();
  void findParts();
  void findCaps();
  void findDefaults();
  void chooseTargets();
  void aimAtShapes();
  /// Returns the cost of the values that it ends at.
  double descend(std::vector<int64_t> start);
  bool improve(size_t unknown);
  void assign(size_t unknown, int64_t value);
  [[nodiscard]] std::vector<int64_t> candidates(size_t unknown) const;
  /// Of what the unknown feeds. The rest is the same for all its values.
  [[nodiscard]] double effectCost(size_t unknown);
  [[nodiscard]] double costOf(const Parts &parts) const;
  [[nodiscard]] double guardCost(ExprId guard) const;
  [[nodiscard]] double shapeViolation() const;
  [[nodiscard]] double blockCost();
  [[nodiscard]] double sizeCost() const;

  [[nodiscard]] double valueCost(size_t unknown) const;
  [[nodiscard]] bool varies(ExprId id) const { return id != kNoExpr && varies_[id]; }
  [[nodiscard]] int64_t threads() const;

  const Launch &launch_;
  BlockShapes &shapes_;
  std::vector<Range> ranges_;                   ///< By unknown.
  std::vector<std::vector<ExprId>> dependents_; ///< By unknown, in the order of evaluation.
  std::vector<bool> varies_;                    ///< By expression.
  std::vector<bool> feedsBlock_;
  std::vector<bool> feedsBytes_;
  Parts all_;
  std::vector<Parts> fedBy_; ///< By unknown.
  std::vector<Cap> caps_;
  Goal goal_;
  std::vector<int64_t> targets_;
  std::vector<int64_t> values_;
  std::vector<int64_t> results_;
};

} // namespace smemlint::search
