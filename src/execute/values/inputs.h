#pragma once

#include "smemlint/execute/run.h"

namespace smemlint::execute {

/// The arguments and the grid of one run, as terms over values that a later run may change.
class Inputs {
public:
  Inputs(const program::Program &program, const RunSetup &setup, Oracle &oracle, RunResult &result);

  Value parameter(ParameterSlot slot, unsigned bytes, uint16_t flags) {
    return consult(scalar(slot, bytes, flags));
  }
  Value blockIndex(unsigned axis) {
    const uint16_t mark = consult(path_.grid[axis]).taint & ~path_.grid[axis].taint;
    return blockIndex_[axis].tainted(mark);
  }
  Value gridSize(unsigned axis) { return consult(path_.grid[axis]); }
  [[nodiscard]] Value valueOf(symbolic::ExprId id) const { return expressions_[id]; }
  /// Whether the launch gives any of these bytes of a parameter or a device variable.
  [[nodiscard]] bool lists(ParameterSlot slot, unsigned bytes) const;
  /// Keeps in Path::consulted only the inputs that went into these taints.
  void forgetIdle(uint16_t taints);

private:
  Value consult(const Value &value);
  Value scalar(ParameterSlot slot, unsigned bytes, uint16_t flags);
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
  Oracle &oracle_;
  std::vector<Value> expressions_;
  std::array<Value, 3> blockIndex_;
  std::map<std::pair<ParameterSlot, unsigned>, Value> parameters_;
};

} // namespace smemlint::execute
