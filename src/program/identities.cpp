#include "program/identities.h"

#include <algorithm>
#include <utility>

namespace smemlint::program {

namespace {

/// Finds the registers and the memory whose very values a run may ask for.
class Decisive {
public:
  Decisive(const Graph &graph, const Slice &slice)
      : graph_(graph), registers_(graph.program.registerCount) {
    do {
      for (size_t index = slice.blocks.size(); index-- > 0;) {
        visit(graph.program.blocks[index], slice.blocks[index]);
      }
    } while (std::exchange(grew_, false));
  }

  [[nodiscard]] bool anyResultOf(const Instruction &instruction) const {
    return std::ranges::any_of(instruction.results, [&](uint32_t reg) { return registers_[reg]; });
  }

private:
  void mark(const Operand &operand) {
    if (operand.kind == Operand::Kind::Register && !registers_[operand.index]) {
      registers_[operand.index] = true;
      grew_ = true;
    }
  }

  void visit(const Block &block, const Slice::BlockPart &part) {
    if (part.branchMatters) {
      mark(block.condition);
    }
    for (size_t index = part.instructions.size(); index-- > 0;) {
      visit(graph_.program.instructions[part.instructions[index]]);
    }
    for (const Phi *phi : part.phis) {
      for (size_t index = 0; registers_[phi->result] && index < phi->incoming.size(); ++index) {
        mark(phi->incoming[index].value);
      }
    }
  }

  void visit(const Instruction &instruction) {
    const Op op = instruction.op;
    const Roots read = graph_.reads(instruction);
    // What lies at an address in global memory is as opaque as the address.
    const bool looksUp = op == Op::Load && read.shared == 0 && read.local.none();
    const bool matters =
        anyResultOf(instruction) || op == Op::Atomic || graph_.writes(instruction).meets(memory_);
    if (matters) {
      grew_ |= memory_.add(read);
    }
    for (size_t index = 0; index < instruction.operands.size(); ++index) {
      const bool passesOn = isPure(op) || looksUp || index >= firstWrittenOperand(instruction) ||
                            (op == Op::Shuffle && index == 1);
      if (matters || !passesOn) {
        mark(instruction.operands[index]);
      }
    }
    for (const Subscript &subscript : instruction.subscripts) {
      if (graph_.touchesShared(instruction)) {
        mark(subscript.index);
      }
    }
  }

  const Graph &graph_;
  std::vector<bool> registers_;
  Roots memory_;
  bool grew_ = false;
};

} // namespace

std::vector<bool> findMereIdentities(const Graph &graph, const Slice &slice) {
  const Decisive decisive(graph, slice);
  std::vector<bool> mere;
  mere.reserve(graph.program.instructions.size());
  for (const Instruction &instruction : graph.program.instructions) {
    mere.push_back(!instruction.results.empty() && !decisive.anyResultOf(instruction));
  }
  return mere;
}

} // namespace smemlint::program
