#include "search/scenario/block_probe.h"

#include "smemlint/program/arithmetic.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace smemlint::search {
namespace {

using program::Block;
using program::Instruction;
using program::kNone;
using program::Op;
using program::Operand;
using program::SpecialRegister;

/// Loops repeat only while fewer instructions than this have run.
constexpr uint64_t kLoopSteps = 4000;

struct Value {
  bool known = false;
  bool perThread = false;
  uint32_t object = kNone;
  uint64_t bits = 0;

  [[nodiscard]] bool isNumber() const { return known && object == kNone; }
  bool operator==(const Value &) const = default;
};

/// What the threads that were followed have touched.
struct Reach {
  std::set<const void *> faults;
  std::map<std::pair<uint32_t, uint64_t>, double> filled;
};

class Probe {
public:
  Probe(const program::Program &program, Dim3 shape, Dim3 thread, Reach &reach)
      : program_(program), shape_(shape), thread_(thread), reach_(reach),
        registers_(program.registerCount), incoming_(program.registerCount),
        reached_(program.blocks.size()), left_(program.loops.size()) {}

  void run() {
    reached_[0] = true;
    for (uint32_t index = 0; index < program_.blocks.size();) {
      index = reached_[index] ? runBlock(index) : index + 1;
    }
  }

private:
  /// Returns the block to look at next.
  uint32_t runBlock(uint32_t index) {
    const Block &block = program_.blocks[index];
    reached_[index] = false;
    for (const program::Phi &phi : block.phis) {
      registers_[phi.result] = incoming_[phi.result];
    }
    for (uint32_t at = block.begin; at < block.end; ++at) {
      execute(program_.instructions[at]);
    }
    steps_ += block.end - block.begin + 1;
    next_ = index + 1;
    if (block.exit == Block::Exit::Jump) {
      follow(index, block.target);
    } else if (block.exit == Block::Exit::Branch) {
      branch(index);
    }
    return next_;
  }

  void branch(uint32_t index) {
    const Block &block = program_.blocks[index];
    const Value condition = read(block.condition);
    if (!condition.isNumber()) {
      follow(index, std::max(block.target, block.otherwise));
      follow(index, std::min(block.target, block.otherwise));
      return;
    }
    const uint32_t target = condition.bits != 0 ? block.target : block.otherwise;
    if (program_.blocks[target].exit == Block::Exit::Trap) {
      reach_.faults.insert(&block);
    }
    follow(index, target);
  }

  void follow(uint32_t from, uint32_t to) {
    const bool traps = program_.blocks[to].exit == Block::Exit::Trap;
    for (uint32_t loop = program_.blocks[from].loop;
         !traps && loop != kNone && to > program_.loops[loop].latch;
         loop = program_.loops[loop].parent) {
      left_[loop] = true;
    }
    const uint32_t entered = program_.blocks[to].loop;
    if (to <= from) {
      if (entered == kNone || left_[entered] || steps_ > kLoopSteps) {
        return;
      }
      next_ = to;
    } else if (entered != kNone && program_.loops[entered].header == to) {
      left_[entered] = false;
    }
    passPhis(from, to);
    reached_[to] = true;
  }

  void passPhis(uint32_t from, uint32_t to) {
    for (const program::Phi &phi : program_.blocks[to].phis) {
      const auto edge = std::ranges::find(phi.incoming, from, &program::Phi::Incoming::block);
      const Value value = edge == phi.incoming.end() ? Value{} : read(edge->value);
      Value &slot = incoming_[phi.result];
      slot = reached_[to] && slot != value ? Value{} : value;
    }
  }

  [[nodiscard]] Value read(const Operand &operand) const {
    switch (operand.kind) {
    case Operand::Kind::Register:
      return registers_[operand.index];
    case Operand::Kind::Constant:
      return {.known = true, .bits = operand.bits};
    case Operand::Kind::Address:
      return {.known = true, .object = operand.index, .bits = operand.bits};
    default:
      return {};
    }
  }

  void execute(const Instruction &instruction) {
    if (instruction.op == Op::Load) {
      access(instruction, instruction.results.size() * instruction.width / 8);
    } else if (instruction.op == Op::Store) {
      access(instruction, (instruction.operands.size() - 1) * instruction.width / 8);
    } else if (instruction.op == Op::Copy || instruction.op == Op::AsyncCopy) {
      const Value bytes = read(instruction.operands[2]);
      access(instruction, bytes.isNumber() ? bytes.bits : 0);
    } else if (instruction.op == Op::Barrier) {
      if (const Value threads = read(instruction.operands[1]);
          threads.isNumber() && threads.bits > llvm::alignTo(shape_.volume(), kWarpSize)) {
        reach_.faults.insert(&instruction);
      }
    }
    const Value result = compute(instruction);
    for (const uint32_t target : instruction.results) {
      registers_[target] = result;
    }
  }

  [[nodiscard]] Value compute(const Instruction &instruction) const {
    const Op op = instruction.op;
    if (op == Op::Special) {
      return special(static_cast<SpecialRegister>(instruction.detail));
    }
    if (op > Op::Select) {
      return {};
    }
    Value a = read(instruction.operands[0]);
    if (op == Op::Select) {
      return a.isNumber() ? read(instruction.operands[a.bits != 0 ? 1 : 2]) : Value{};
    }
    if (op >= Op::Move) {
      a.bits = op == Op::SExt ? program::signExtend(a.bits, instruction.sourceWidth) : a.bits;
      a.bits &= program::maskOf(instruction.width);
      return a;
    }
    const Value b = instruction.operands.size() > 1 ? read(instruction.operands[1]) : a;
    const bool offsets = op == Op::Add && a.known && b.known && (a.isNumber() || b.isNumber());
    if (!offsets && !(a.isNumber() && b.isNumber())) {
      return {};
    }
    return {true, a.perThread || b.perThread, std::min(a.object, b.object),
            program::applyInteger(op, instruction.width, a.bits, b.bits)};
  }

  [[nodiscard]] Value special(SpecialRegister which) const {
    const std::array<uint64_t, 3> extents{shape_.x, shape_.y, shape_.z};
    const std::array<uint64_t, 3> thread{thread_.x, thread_.y, thread_.z};
    const uint64_t rank = thread[0] + extents[0] * (thread[1] + extents[1] * thread[2]);
    const auto index = static_cast<unsigned>(which);
    if (which <= SpecialRegister::ThreadZ) {
      return {true, true, kNone, thread[index]};
    }
    if (which <= SpecialRegister::BlockDimZ) {
      return {true, true, kNone, extents[index - extents.size()]};
    }
    if (which == SpecialRegister::Lane) {
      return {true, false, kNone, rank % kWarpSize};
    }
    if (which == SpecialRegister::Warp) {
      return {true, true, kNone, rank / kWarpSize};
    }
    return {};
  }

  void access(const Instruction &instruction, uint64_t bytes) {
    const Value address = read(instruction.operands[0]);
    if (address.object != kNone) {
      const program::Object &object = program_.objects[address.object];
      if (object.space != program::Space::Shared) {
        return;
      }
      if (!object.dynamic) {
        Value last = address;
        last.bits += std::max<uint64_t>(bytes, 1) - 1;
        reach(instruction, last, {address.object, object.bytes});
      }
    }
    for (const program::Subscript &subscript : instruction.subscripts) {
      reach(instruction, read(subscript.index), {kNone, subscript.extent});
    }
  }

  /// `array` is an object, or kNone for a subscript, and an extent.
  void reach(const Instruction &instruction, Value index, std::pair<uint32_t, uint64_t> array) {
    if (!index.known || !index.perThread || array.second == 0) {
      return;
    }
    if (index.bits >= array.second) {
      reach_.faults.insert(&instruction);
      return;
    }
    double &share = reach_.filled[array];
    share =
        std::max(share, static_cast<double>(index.bits + 1) / static_cast<double>(array.second));
  }

  const program::Program &program_;
  Dim3 shape_;
  Dim3 thread_;
  Reach &reach_;
  std::vector<Value> registers_;
  std::vector<Value> incoming_; ///< For each phi, what the edges followed so far agree on.
  std::vector<bool> reached_;
  std::vector<bool> left_; ///< By loop: it may have ended, so it is not repeated.
  uint64_t steps_ = 0;
  uint32_t next_ = 0;
};

} // namespace

Fit probeBlock(const program::Program &program, Dim3 block) {
  if (program.blocks.empty()) {
    return {};
  }
  Reach reach;
  Probe(program, block, {block.x - 1, block.y - 1, block.z - 1}, reach).run();
  Fit fit;
  for (const auto &[array, share] : reach.filled) {
    fit.filled += share / static_cast<double>(reach.filled.size());
  }
  // The first thread of a row often stores the row's result.
  if (block.x > 1 && block.volume() > block.x) {
    Probe(program, block, {0, block.y - 1, block.z - 1}, reach).run();
  }
  fit.faults = static_cast<unsigned>(reach.faults.size());
  return fit;
}

} // namespace smemlint::search
