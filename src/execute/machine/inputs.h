#pragma once

#include "smemlint/execute/run.h"

namespace smemlint::execute {

/// The arguments and the grid of one run, as terms over values that a later run may change.
class Inputs {
public:
  Inputs(const program::Program &program, const RunSetup &setup, RunResult &result);

  Value parameter(ParameterSlot slot, unsigned bytes, uint16_t flags);
  [[nodiscard]] Value blockIndex(unsigned axis) const { return blockIndex_[axis]; }
  [[nodiscard]] Value gridSize(unsigned axis) const { return path_.grid[axis]; }
  /// The size of ordinary integers in this run: enough for three trips of a block-stride loop.
  [[nodiscard]] uint64_t scale() const { return scale_; }

private:
  void importLaunch();
  void importGrid();
  Value leaf(InputLeaf input, unsigned width, uint64_t value, uint16_t taint);
  Value listed(const symbolic::Argument &argument);
  Value unlisted(ParameterSlot slot, unsigned bytes, uint16_t flags);
  Value assemble(ParameterSlot slot, unsigned bytes, uint16_t flags);
  Value pointerTo(ParameterSlot slot, const Value &isSet);

  const program::Program &program_;
  const RunSetup &setup_;
  const symbolic::Launch &launch_;
  Path &path_;
  std::vector<ArgumentValue> &used_;
  uint64_t scale_;
  std::vector<Value> expressions_;
  std::array<Value, 3> blockIndex_;
  std::map<std::pair<ParameterSlot, unsigned>, Value> parameters_;
};

} // namespace smemlint::execute
