#pragma once

#include "smemlint/execute/oracle.h"

namespace smemlint::execute {

/// A value that another run may change.
struct InputLeaf {
  enum class Kind : uint8_t { HostUnknown, Argument, BlockIndex };
  Kind kind = Kind::HostUnknown;
  uint32_t term = 0;
  ParameterSlot slot; ///< For the other kinds, `first` is the unknown or the axis.
  int64_t min = 0;
  int64_t max = 0;
};

/// A branch on inputs, as one thread took it.
struct Decision {
  uint32_t block = 0;
  Value condition;
  bool taken = false;
  uint32_t trips = 0;
  bool asserts = false; ///< One of its sides only traps.
  bool traps = false;   ///< It is the side taken.
};

/// How a run's path depends on its inputs.
struct Path {
  Terms terms;
  std::vector<InputLeaf> inputs;
  std::vector<Value> guards;
  std::vector<Decision> decisions;
  std::vector<Value> arguments; ///< The integers that the launch passes.
  std::vector<Value> consulted; ///< The arguments and the parts of the grid that the run read.
  std::array<Value, 3> grid;
  std::optional<Value> dynamicBytes;
};

} // namespace smemlint::execute
