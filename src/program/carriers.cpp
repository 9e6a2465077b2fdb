#include "smemlint/program/carriers.h"

#include <algorithm>
#include <utility>

namespace smemlint::program {

namespace {

class Spreader {
public:
  Spreader(const Graph &graph, Carriers &carriers) : graph_(graph), carriers_(carriers) {}

  /// Returns false where the values reach something that needs them exactly.
  bool spread() {
    while (std::exchange(grew_, false)) {
      if (!std::ranges::all_of(graph_.program.blocks,
                               [&](const Block &block) { return visit(block); })) {
        return false;
      }
    }
    return true;
  }

  bool leavesThread = false; ///< Some value is stored to global memory.

private:
  void mark(uint32_t reg) {
    grew_ |= !carriers_.registers[reg];
    carriers_.registers[reg] = true;
  }

  bool visit(const Block &block) {
    for (const Phi &phi : block.phis) {
      if (std::ranges::any_of(phi.incoming,
                              [&](const auto &from) { return carriers_.holds(from.value); })) {
        mark(phi.result);
      }
    }
    for (uint32_t id = block.begin; id < block.end; ++id) {
      if (!visit(id, graph_.program.instructions[id])) {
        return false;
      }
    }
    return !carriers_.holds(block.condition);
  }

  bool visit(uint32_t id, const Instruction &instruction) {
    const Op op = instruction.op;
    const auto holds = [&](const Operand &operand) { return carriers_.holds(operand); };
    const bool reads =
        carriers_.loads.contains(id) || graph_.reads(instruction).meets(carriers_.locals);
    // Which result of a matrix product an unwritten input spoils is not known.
    if ((!reads && std::ranges::none_of(instruction.operands, holds)) ||
        (op == Op::Opaque && instruction.results.size() != 1)) {
      return true;
    }
    carriers_.instructions[id] = true;
    std::ranges::for_each(instruction.results, [&](uint32_t reg) { mark(reg); });
    if (op == Op::Store) {
      grew_ |= carriers_.locals.add({.local = graph_.writes(instruction).local});
      leavesThread |= graph_.writes(instruction).global != 0 || !graph_.writes(instruction).any();
    }
    if (op == Op::Shuffle) {
      return std::ranges::count_if(instruction.operands, holds) == 1 &&
             holds(instruction.operands[1]);
    }
    return isPure(op) || ((op == Op::Load || op == Op::Store) && !holds(instruction.operands[0]) &&
                          graph_.writes(instruction).shared == 0);
  }

  const Graph &graph_;
  Carriers &carriers_;
  bool grew_ = true;
};

Carriers startFrom(const Graph &graph, const std::set<uint32_t> &loads) {
  return {loads, std::vector<bool>(graph.program.registerCount),
          std::vector<bool>(graph.program.instructions.size())};
}

} // namespace

std::optional<Carriers> findCarriers(const Graph &graph, const std::set<uint32_t> &loads) {
  std::set<uint32_t> used;
  for (const uint32_t load : loads) {
    Carriers own = startFrom(graph, {load});
    Spreader spreader(graph, own);
    if (!spreader.spread()) {
      return std::nullopt;
    }
    if (spreader.leavesThread) {
      used.insert(load);
    }
  }
  Carriers carriers = startFrom(graph, used);
  Spreader(graph, carriers).spread();
  return carriers;
}

} // namespace smemlint::program
