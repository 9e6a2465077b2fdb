#pragma once

#include "smemlint/program/graph.h"

#include <optional>
#include <set>

namespace smemlint::program {

/// Where the values of some loads from shared memory can go. To learn whether an unwritten cell is
/// used, a run need compute only these, and not what they are mixed with.
struct Carriers {
  std::set<uint32_t> loads; ///< Those whose values can be used at all.
  std::vector<bool> registers;
  std::vector<bool> instructions;
  Roots locals;

  [[nodiscard]] bool holds(const Operand &operand) const {
    return operand.kind == Operand::Kind::Register && registers[operand.index];
  }
};

/// Nothing if the values can reach a branch, an address or shared memory, where what they are mixed
/// with matters too.
std::optional<Carriers> findCarriers(const Graph &graph, const std::set<uint32_t> &loads);

} // namespace smemlint::program
