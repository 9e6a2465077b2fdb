#pragma once

#include "smemlint/symbolic/pool.h"

namespace smemlint::symbolic {

/// The ranges of expressions for each choice of a few unknowns. Where those have few values, as a
/// thread's index has, this is far cheaper than the solver.
class Enumeration {
public:
  /// The first variable runs fastest. Each has some of the marks in `varying`.
  Enumeration(const Pool &pool, std::vector<ExprId> variables, Pool::Marks varying);

  /// One range for each point, or a single one that holds for all.
  class Column {
  public:
    explicit Column(std::vector<Range> ranges)
        : ranges_(std::move(ranges)), mask_(isUniform() ? 0 : SIZE_MAX) {}
    Range operator[](size_t point) const { return ranges_[point & mask_]; }
    [[nodiscard]] bool isUniform() const { return ranges_.size() == 1; }

  private:
    std::vector<Range> ranges_;
    size_t mask_;
  };

  /// How many points there would be, up to INT32_MAX.
  static size_t countPoints(const Pool &pool, std::span<const ExprId> variables);
  [[nodiscard]] size_t points() const { return points_; }
  /// The ranges that it has computed and keeps.
  [[nodiscard]] size_t size() const { return size_; }
  const Column &operator[](ExprId id);

private:
  std::vector<Range> compute(ExprId id);

  const Pool &pool_;
  std::vector<ExprId> variables_;
  Pool::Marks varying_;
  size_t points_;
  size_t size_ = 0;
  std::unordered_map<ExprId, Column> columns_;
};

} // namespace smemlint::symbolic
