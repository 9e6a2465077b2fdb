#include "smemlint/program/loop_shapes.h"

#include "program/rhythm.h"
#include "smemlint/program/arithmetic.h"

#include <algorithm>
#include <unordered_set>

namespace smemlint::program {

namespace {

constexpr unsigned kSearchDepth = 8;

class LoopReader {
public:
  LoopReader(const Graph &graph, uint32_t loop, LoopShapes &shapes)
      : graph_(graph), program_(graph.program), id_(loop), loop_(program_.loops[loop]),
        shapes_(shapes), shape_(shapes.loops[loop]) {}

  void read() {
    readBody();
    for (uint32_t index = loop_.header; index <= loop_.latch; ++index) {
      const Block &block = program_.blocks[index];
      if (block.exit == Block::Exit::Branch && leaves(block)) {
        need(block.condition);
        needBranchesBefore(index);
        markBounds(block.condition, kSearchDepth);
      }
    }
    while (!pending_.empty()) {
      const uint32_t reg = pending_.back();
      pending_.pop_back();
      follow(reg);
    }
    for (const Phi &phi : program_.blocks[loop_.header].phis) {
      if (adds(nextValue(phi), phi.result, kSearchDepth)) {
        shape_.additivePhis.push_back(phi.result);
      }
    }
    shape_.polls &= !shape_.hasBlockBarrier;
    findRhythm(graph_, id_, shape_);
  }

private:
  [[nodiscard]] bool inside(const Operand &operand) const {
    return operand.kind == Operand::Kind::Register &&
           graph_.inLoop(graph_.definition(operand.index).block, id_);
  }

  [[nodiscard]] bool leaves(const Block &block) const {
    return std::ranges::any_of(successors(block), [&](uint32_t next) {
      return !graph_.inLoop(next, id_) && program_.blocks[next].exit != Block::Exit::Trap;
    });
  }

  [[nodiscard]] Operand nextValue(const Phi &phi) const {
    const auto found = std::ranges::find(phi.incoming, loop_.latch, &Phi::Incoming::block);
    return found == phi.incoming.end() ? Operand{} : found->value;
  }

  void readBody() {
    bool works = false;
    bool tests = false;
    for (uint32_t id = program_.blocks[loop_.header].begin; id < program_.blocks[loop_.latch].end;
         ++id) {
      const Instruction &instruction = program_.instructions[id];
      const Op op = instruction.op;
      written_.add(graph_.writes(instruction));
      shape_.synchronises |= synchronises(instruction);
      const bool wholeBlock = op == Op::Barrier && instruction.operands[1] == Operand::constant(0);
      shape_.hasBlockBarrier |= wholeBlock || op == Op::ClusterWait;
      shape_.handshakes |=
          (op == Op::Barrier && !wholeBlock) || (op >= Op::AsyncArrive && op <= Op::MBarrierTest);
      works |= graph_.touchesShared(instruction) ||
               (synchronises(instruction) && op != Op::MBarrierTest);
      tests |= op == Op::MBarrierTest;
    }
    shape_.onlyWaits = tests && !works;
    shape_.writesShared = written_.shared != 0;
  }

  [[nodiscard]] bool isSteadyLoad(const Instruction &load) const {
    const Roots roots = graph_.reads(load);
    const bool mayChange = roots.meets(written_) || (shape_.synchronises && roots.local.none()) ||
                           (written_.global != 0 && roots.shared == 0 && roots.local.none());
    const Operand &address = load.operands[0];
    const bool isParameter =
        address.kind == Operand::Kind::Address && address.index < program_.parameterCount;
    return isParameter || (!load.has(kVolatile) && !load.has(kAtomic) && !mayChange);
  }

  [[nodiscard]] bool isInvariant(const Operand &operand, unsigned depth) const {
    if (!inside(operand)) {
      return true;
    }
    const Instruction *from = graph_.source(operand);
    if (from == nullptr || depth == 0) {
      return false;
    }
    const bool steady =
        isPure(from->op) || from->op == Op::Special ||
        (from->op == Op::Load && !from->has(kVolatile) && !graph_.reads(*from).meets(written_));
    return steady && std::ranges::all_of(from->operands, [&](const Operand &part) {
             return isInvariant(part, depth - 1);
           });
  }

  /// Whether `value` is the phi plus something that no trip changes.
  [[nodiscard]] bool adds(const Operand &value, uint32_t phi, unsigned depth) const {
    if (value == Operand::reg(phi)) {
      return true;
    }
    const Instruction *from = graph_.source(value);
    if (from == nullptr || depth == 0) {
      return false;
    }
    const auto along = [&](size_t index) {
      return adds(from->operands[index], phi, depth - 1) &&
             (from->operands.size() == 1 || isInvariant(from->operands[1 - index], kSearchDepth));
    };
    if (from->op == Op::Add) {
      return along(0) || along(1);
    }
    return (from->op == Op::Sub || (from->op >= Op::Move && from->op <= Op::Trunc)) && along(0);
  }

  void need(const Operand &operand) {
    if (inside(operand) && needed_.insert(operand.index).second) {
      pending_.push_back(operand.index);
    }
  }

  /// The branches that decide whether, or from where, a trip gets to this block.
  void needBranchesBefore(uint32_t reached) {
    for (uint32_t index = loop_.header; index < reached; ++index) {
      const Block &block = program_.blocks[index];
      if (block.exit == Block::Exit::Branch && block.join >= reached) {
        need(block.condition);
      }
    }
  }

  void follow(uint32_t reg) {
    const Definition &definition = graph_.definition(reg);
    if (definition.phi != nullptr) {
      if (definition.block == loop_.header) {
        shape_.exitPhis.push_back(reg);
        const Operand next = nextValue(*definition.phi);
        shape_.progresses |= graph_.source(next) != nullptr && !isInvariant(next, kSearchDepth);
      }
      for (const auto &incoming : definition.phi->incoming) {
        need(incoming.value);
      }
      needBranchesBefore(definition.block);
      return;
    }
    const Instruction &instruction = program_.instructions[definition.instruction];
    const Op op = instruction.op;
    shape_.watchesState |=
        op == Op::Load ? !isSteadyLoad(instruction) : !isPure(op) && op != Op::Special;
    if (isStrong(instruction) && graph_.reads(instruction).shared != 0) {
      shapes_.isPoll[definition.instruction] = true;
      shape_.polls = true;
    }
    for (const Operand &operand : instruction.operands) {
      need(operand);
    }
  }

  void markBounds(const Operand &condition, unsigned depth) {
    if (!inside(condition) || depth == 0) {
      return;
    }
    const Definition &definition = graph_.definition(condition.index);
    if (program_.blocks[definition.block].loop != id_) {
      return;
    }
    if (definition.phi != nullptr) {
      for (const auto &incoming : definition.phi->incoming) {
        markBounds(incoming.value, depth - 1);
        markBounds(program_.blocks[incoming.block].condition, depth - 1);
      }
      return;
    }
    const Instruction &instruction = program_.instructions[definition.instruction];
    if (isIntegerComparison(instruction.op) && instruction.width > 1) {
      shapes_.boundOf[definition.instruction] = id_;
    } else if (instruction.op <= Op::Select) {
      for (const Operand &operand : instruction.operands) {
        markBounds(operand, depth - 1);
      }
    }
  }

  const Graph &graph_;
  const Program &program_;
  uint32_t id_;
  const Loop &loop_;
  LoopShapes &shapes_;
  LoopShape &shape_;
  Roots written_;
  std::unordered_set<uint32_t> needed_;
  std::vector<uint32_t> pending_;
};

void findResults(const Graph &graph, std::vector<LoopShape> &loops) {
  const Program &program = graph.program;
  for (uint32_t index = 0; index < program.blocks.size(); ++index) {
    const auto use = [&](const Operand &operand) {
      if (operand.kind != Operand::Kind::Register) {
        return;
      }
      for (uint32_t loop = program.blocks[graph.definition(operand.index).block].loop;
           loop != kNone && !graph.inLoop(index, loop); loop = program.loops[loop].parent) {
        loops[loop].results.push_back(operand.index);
      }
    };
    const Block &block = program.blocks[index];
    for (const Phi &phi : block.phis) {
      std::ranges::for_each(phi.incoming, use, &Phi::Incoming::value);
    }
    for (uint32_t id = block.begin; id < block.end; ++id) {
      std::ranges::for_each(program.instructions[id].operands, use);
    }
    use(block.condition);
  }
  for (LoopShape &loop : loops) {
    std::ranges::sort(loop.results);
    loop.results.erase(std::ranges::unique(loop.results).begin(), loop.results.end());
  }
}

} // namespace

LoopShapes::LoopShapes(const Graph &graph)
    : loops(graph.program.loops.size()), boundOf(graph.program.instructions.size(), kNone),
      isPoll(graph.program.instructions.size()) {
  findResults(graph, loops);
  for (uint32_t loop = 0; loop < loops.size(); ++loop) {
    LoopReader(graph, loop, *this).read();
    // A wait for a flag hands over too, unless barriers keep the trips of all threads together.
    const bool waitsForFlag = loops[loop].polls && !loops[loop].writesShared;
    for (uint32_t outer = graph.program.loops[loop].parent; waitsForFlag && outer != kNone;
         outer = graph.program.loops[outer].parent) {
      loops[outer].handshakes |= !loops[outer].hasBlockBarrier;
    }
  }
}

} // namespace smemlint::program
