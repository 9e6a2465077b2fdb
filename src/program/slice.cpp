#include "smemlint/program/slice.h"

#include "program/identities.h"

#include <algorithm>

namespace smemlint::program {

namespace {

bool writesMemory(Op op) {
  return op == Op::Store || op == Op::Copy || op == Op::Fill || op == Op::Atomic ||
         op == Op::StoreTile || op == Op::AsyncCopy || op == Op::BulkCopy;
}

bool keepsAnyOperand(Op op) { return op > Op::Select && isPure(op); }

class Slicer {
public:
  Slicer(const Graph &graph, const LoopShapes &shapes, Slice &slice)
      : graph_(graph), program_(graph.program), shapes_(shapes), slice_(slice),
        runs_(program_.instructions.size()), carries_(runs_), needed_(program_.registerCount),
        carriedRegisters_(needed_), blockMatters_(program_.blocks.size()),
        phisMatter_(program_.blocks.size()) {}

  void run(const Carriers *carriers) {
    seed();
    if (carriers != nullptr) {
      addCarriers(*carriers);
    }
    do {
      while (!pending_.empty()) {
        const uint32_t reg = pending_.back();
        pending_.pop_back();
        follow(reg);
      }
    } while (addWriters() || addBranches());
    collect();
  }

private:
  void need(const Operand &operand) {
    if (operand.kind == Operand::Kind::Register && !needed_[operand.index]) {
      needed_[operand.index] = true;
      pending_.push_back(operand.index);
    }
  }

  void include(uint32_t id, bool withValues) {
    const Instruction &instruction = program_.instructions[id];
    runs_[id] = true;
    blockMatters_[graph_.blockOf(id)] = true;
    const size_t count =
        withValues ? instruction.operands.size() : firstWrittenOperand(instruction);
    for (size_t index = 0; index < count; ++index) {
      if (withValues || !isOnlyASource(instruction, index)) {
        need(instruction.operands[index]);
      }
    }
    if (graph_.touchesShared(instruction)) {
      for (const Subscript &subscript : instruction.subscripts) {
        need(subscript.index);
      }
    }
    if (withValues) {
      slice_.movesValues[id] = true;
      const Roots read = graph_.reads(instruction);
      slice_.valuesRead.add(read);
      if (!instruction.has(kFloat) || slice_.detail != Detail::Addresses) {
        integersRead_.add(read);
      }
    }
  }

  /// Whether an operand matters only for the values moved, not for the shared cells touched.
  [[nodiscard]] bool isOnlyASource(const Instruction &instruction, size_t index) const {
    switch (instruction.op) {
    case Op::Copy:
    case Op::AsyncCopy:
    case Op::BulkCopy:
      return index < 2 && graph_.rootsOf(instruction.operands[index]).shared == 0;
    case Op::Atomic:
      return index > 0;
    case Op::UnknownCall:
      return graph_.rootsOf(instruction.operands[index]).shared == 0;
    case Op::Barrier:
      return index == 2;
    default:
      return false;
    }
  }

  [[nodiscard]] bool handsOnSharedAddress(const Instruction &instruction) const {
    const size_t first = instruction.op == Op::UnknownCall ? 0 : firstWrittenOperand(instruction);
    for (size_t index = first; index < instruction.operands.size(); ++index) {
      if (graph_.rootsOf(instruction.operands[index]).shared != 0) {
        return instruction.op == Op::UnknownCall || graph_.writes(instruction).global != 0;
      }
    }
    return false;
  }

  /// The last block from which a block can still be reached.
  [[nodiscard]] uint32_t lastLeadingTo(uint32_t block) const {
    for (uint32_t loop = program_.blocks[block].loop; loop != kNone;
         loop = program_.loops[loop].parent) {
      block = program_.loops[loop].latch;
    }
    return block;
  }

  void seed() {
    const bool everything = slice_.detail == Detail::Everything;
    uint32_t lastWork = 0;
    for (uint32_t id = 0; id < program_.instructions.size(); ++id) {
      const Instruction &instruction = program_.instructions[id];
      const Op op = instruction.op;
      const bool escapes = handsOnSharedAddress(instruction);
      if (graph_.touchesShared(instruction) || synchronises(instruction) || escapes ||
          op == Op::CollectiveBegin) {
        const bool storesWanted =
            slice_.detail != Detail::Addresses && graph_.writes(instruction).shared != 0;
        include(id, storesWanted || (escapes && op != Op::UnknownCall));
        lastWork = lastLeadingTo(graph_.blockOf(id));
      }
      if (everything && (writesMemory(op) || op == Op::UnknownCall)) {
        include(id, true);
      }
    }
    addAssertions(lastWork);
    for (uint32_t loop = 0; loop < program_.loops.size(); ++loop) {
      const uint32_t site = program_.loops[loop].site;
      const auto &frames = program_.sites[site].frames;
      if (shapes_.loops[loop].mayBeStuck() && (frames.empty() || !frames.front().library)) {
        blockMatters_[program_.loops[loop].latch] = true;
      }
    }
  }

  /// An operand that nothing needs reads as 0.
  void addCarriers(const Carriers &carriers) {
    carriedRegisters_ = carriers.registers;
    for (uint32_t reg = 0; reg < program_.registerCount; ++reg) {
      if (const Definition &from = graph_.definition(reg);
          carriers.registers[reg] && from.phi != nullptr) {
        phisMatter_[from.block] = true;
        blockMatters_[from.block] = true;
      }
    }
    for (uint32_t id = 0; id < program_.instructions.size(); ++id) {
      const Instruction &instruction = program_.instructions[id];
      const bool overwrites = graph_.writes(instruction).meets(carriers.locals);
      if (overwrites && instruction.op != Op::Store) {
        include(id, true);
      } else if (overwrites || carriers.instructions[id]) {
        addCarrier(id, carriers);
      }
      slice_.followsUnwritten[id] = carriers.loads.contains(id);
    }
  }

  void addCarrier(uint32_t id, const Carriers &carriers) {
    const Instruction &instruction = program_.instructions[id];
    carries_[id] = true;
    blockMatters_[graph_.blockOf(id)] = true;
    slice_.valuesRead.shared |= graph_.reads(instruction).shared;
    if (instruction.op == Op::Store && graph_.writes(instruction).local.none()) {
      return; // Where in global memory the value goes makes no difference.
    }
    if (instruction.op == Op::Load || instruction.op == Op::Store || instruction.op == Op::Select) {
      need(instruction.operands[0]);
    } else if (!keepsAnyOperand(instruction.op)) {
      // A mask or a factor of 0 may discard the value.
      for (const Operand &operand : instruction.operands) {
        if (!carriers.holds(operand)) {
          need(operand);
        }
      }
    }
  }

  void addAssertions(uint32_t lastBlock) {
    if (std::ranges::count(program_.blocks, Block::Exit::Trap, &Block::exit) == 0) {
      return;
    }
    for (uint32_t index = 0; index <= lastBlock; ++index) {
      if (program_.blocks[index].exit == Block::Exit::Branch &&
          graph_.side(index, true).onlyTraps != graph_.side(index, false).onlyTraps) {
        needBranch(index);
      }
    }
  }

  void follow(uint32_t reg) {
    const Definition &definition = graph_.definition(reg);
    if (definition.phi == nullptr) {
      if (definition.instruction != kNone) {
        include(definition.instruction, true);
      }
      return;
    }
    phisMatter_[definition.block] = true;
    blockMatters_[definition.block] = true;
    for (const auto &incoming : definition.phi->incoming) {
      need(incoming.value);
    }
  }

  /// Adds the stores that wanted loads may read. Floats rarely decide an address and are costly to
  /// compute, so at first those in shared memory are left unknown.
  bool addWriters() {
    bool added = false;
    for (uint32_t id = 0; id < program_.instructions.size(); ++id) {
      const Instruction &instruction = program_.instructions[id];
      if (slice_.movesValues[id] ||
          !(writesMemory(instruction.op) || instruction.op == Op::UnknownCall)) {
        continue;
      }
      Roots wanted = slice_.valuesRead;
      if (slice_.detail == Detail::Addresses) {
        wanted.shared = instruction.has(kFloat) ? 0 : integersRead_.shared;
      }
      Roots written = graph_.writes(instruction);
      for (const Operand &operand : instruction.operands) {
        written.local |=
            instruction.op == Op::UnknownCall ? graph_.rootsOf(operand).local : written.local;
      }
      if (written.meets(wanted)) {
        include(id, true);
        added = true;
      }
    }
    return added;
  }

  void needBranch(uint32_t index) {
    slice_.blocks[index].branchMatters = true;
    blockMatters_[index] = true;
    need(program_.blocks[index].condition);
  }

  /// A branch matters if anything does between it and its join, which is a range of blocks.
  bool addBranches() {
    const auto count = static_cast<uint32_t>(program_.blocks.size());
    std::vector<uint32_t> before(count + 1);
    for (uint32_t index = 0; index < count; ++index) {
      before[index + 1] = before[index] + (blockMatters_[index] ? 1 : 0);
    }
    bool added = false;
    for (uint32_t index = 0; index < count; ++index) {
      const Block &block = program_.blocks[index];
      if (block.exit != Block::Exit::Branch || slice_.blocks[index].branchMatters) {
        continue;
      }
      uint32_t first = index + 1;
      for (uint32_t loop = block.loop; loop != kNone && !graph_.inLoop(block.join, loop);
           loop = program_.loops[loop].parent) {
        first = program_.loops[loop].header;
      }
      const uint32_t end = std::min(block.join, count);
      if (end <= index || before[end] > before[first] || (end < count && phisMatter_[end])) {
        needBranch(index);
        added = true;
      }
    }
    return added;
  }

  void collect() {
    for (uint32_t index = 0; index < program_.blocks.size(); ++index) {
      const Block &block = program_.blocks[index];
      for (const Phi &phi : block.phis) {
        if (needed_[phi.result] || carriedRegisters_[phi.result]) {
          slice_.blocks[index].phis.push_back(&phi);
        }
      }
      for (uint32_t id = block.begin; id < block.end; ++id) {
        const Op op = program_.instructions[id].op;
        slice_.onlyCarries[id] = carries_[id] && !runs_[id] && keepsAnyOperand(op);
        slice_.movesValues[id] = slice_.movesValues[id] || carries_[id];
        if (runs_[id] || carries_[id] || op == Op::KernelReturn) {
          slice_.blocks[index].instructions.push_back(id);
        }
      }
    }
  }

  const Graph &graph_;
  const Program &program_;
  const LoopShapes &shapes_;
  Slice &slice_;
  std::vector<bool> runs_;
  std::vector<bool> carries_;
  std::vector<bool> needed_;
  std::vector<bool> carriedRegisters_;
  std::vector<bool> blockMatters_;
  std::vector<bool> phisMatter_;
  std::vector<uint32_t> pending_;
  Roots integersRead_;
};

/// Which registers are used beyond the stretch that computes them.
std::vector<bool> findLongLived(const Graph &graph, const Slice &slice) {
  const Program &program = graph.program;
  std::vector<bool> longLived(program.registerCount);
  std::vector<uint32_t> stretchOf(program.registerCount);
  uint32_t stretch = 0;
  const auto use = [&](const Operand &operand) {
    if (operand.kind == Operand::Kind::Register && stretchOf[operand.index] != stretch) {
      longLived[operand.index] = true;
    }
  };
  for (uint32_t index = 0; index < program.blocks.size(); ++index) {
    ++stretch;
    for (const Phi *phi : slice.blocks[index].phis) {
      longLived[phi->result] = true;
      for (const auto &incoming : phi->incoming) {
        use(incoming.value);
      }
    }
    for (const uint32_t id : slice.blocks[index].instructions) {
      const Instruction &instruction = program.instructions[id];
      stretch += maySuspend(instruction.op) ? 1 : 0;
      std::ranges::for_each(instruction.operands, use);
      for (const Subscript &subscript : instruction.subscripts) {
        use(subscript.index);
      }
      for (const uint32_t load : graph.loadsBehind(id)) {
        use(program.instructions[load].operands[0]);
      }
      for (const uint32_t result : instruction.results) {
        stretchOf[result] = stretch;
        longLived[result] = longLived[result] || maySuspend(instruction.op);
      }
    }
    use(program.blocks[index].condition);
  }
  return longLived;
}

void assignSlots(const Graph &graph, Slice &slice) {
  const Program &program = graph.program;
  const std::vector<bool> longLived = findLongLived(graph, slice);
  slice.slotOf.assign(program.registerCount, 0);
  for (const Slice::BlockPart &block : slice.blocks) {
    uint32_t used = 1;
    for (const uint32_t id : block.instructions) {
      for (const uint32_t result : program.instructions[id].results) {
        slice.slotOf[result] = longLived[result] ? 0 : used++;
      }
    }
    slice.sharedSlots = std::max(slice.sharedSlots, used);
  }
  slice.slotCount = slice.sharedSlots;
  for (uint32_t reg = 0; reg < program.registerCount; ++reg) {
    if (longLived[reg]) {
      slice.slotOf[reg] = slice.slotCount++;
    }
  }
}

} // namespace

Slice::Slice(const Graph &graph, const LoopShapes &shapes, Detail detail, const Carriers *carriers)
    : detail(detail), blocks(graph.program.blocks.size()),
      movesValues(graph.program.instructions.size()),
      followsUnwritten(movesValues.size(), detail == Detail::Everything),
      onlyCarries(movesValues.size()), hashes(movesValues.size()) {
  Slicer(graph, shapes, *this).run(carriers);
  assignSlots(graph, *this);
}

void Slice::allowHashes(const Graph &graph, const Carriers *carriers) {
  hashes = findMereIdentities(graph, *this);
  for (size_t id = 0; carriers != nullptr && id < hashes.size(); ++id) {
    hashes[id] = hashes[id] && !carriers->instructions[id];
  }
}

} // namespace smemlint::program
