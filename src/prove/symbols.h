#pragma once

#include "prove/model.h"
#include "smemlint/execute/oracle.h"
#include "smemlint/symbolic/condition.h"
#include "smemlint/symbolic/scenario.h"

namespace smemlint::prove {

using execute::ParameterSlot;

/// A launch in the terms of a pool: its unknowns, the thread, and what holds of them.
class Symbols {
public:
  Symbols(Pool &pool, const Program &program, const symbolic::Scenario &scenario);

  std::vector<ExprId> unknowns; ///< As Launch::unknowns.
  /// The scalars that the launch does not list. A pointer is 0 or 1.
  std::map<ParameterSlot, ExprId> arguments;
  std::map<ParameterSlot, ExprId> placements; ///< Where each pointer points.
  std::array<ExprId, 3> thread{};
  std::array<ExprId, 3> block{};
  std::array<ExprId, 3> blockIndex{};
  std::array<ExprId, 3> grid{};
  ExprId dynamicBytes = kNoExpr;
  std::vector<ExprId> given; ///< The host's guards, and CUDA's rules for shapes.

  [[nodiscard]] ExprId valueOf(ExprId expression) const { return expressions_[expression]; }
  /// The thread's number in its block.
  [[nodiscard]] ExprId rank() const { return rank_; }
  [[nodiscard]] bool lists(ParameterSlot slot, unsigned bytes) const;
  ExprId parameter(ParameterSlot slot, unsigned bytes, uint16_t flags);
  ExprId addressOf(uint32_t object);
  /// Shared objects lie far apart, so that an address tells which it is in.
  [[nodiscard]] int64_t sharedBase(uint32_t object) const { return sharedBases_[object]; }
  /// The object other than a shared one that an address points into, with the offset.
  std::optional<std::pair<uint32_t, ExprId>> objectAt(ExprId address);
  /// Nothing if the condition speaks of what the model lacks.
  std::optional<ExprId> express(const symbolic::Condition &condition);

private:
  void importShape(const symbolic::Scenario &scenario);
  ExprId pointer(ParameterSlot slot, ExprId isSet);
  std::optional<ExprId> express(const symbolic::Input &input);

  Pool &pool_;
  const Program &program_;
  const symbolic::Launch &launch_;
  std::vector<ExprId> expressions_;
  std::vector<int64_t> sharedBases_;
  ExprId rank_ = kNoExpr;
};

/// No other address is as small as a shared one.
inline constexpr int64_t kBeyondShared = int64_t{1} << 39;

} // namespace smemlint::prove
