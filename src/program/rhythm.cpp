#include "program/rhythm.h"

#include "smemlint/program/arithmetic.h"

#include <numeric>
#include <unordered_map>

namespace smemlint::program {
namespace {

constexpr uint64_t kLongestPeriod = 4096;

/// How a value changes from trip to trip. Input data counts as steady: every run samples it anyway.
struct Rhythm {
  enum class Kind : uint8_t { Periodic, Growing, Irregular };
  Kind kind = Kind::Periodic;
  uint64_t trips = 1; ///< The period, or after how many trips it has grown.

  [[nodiscard]] Rhythm with(const Rhythm &other) const {
    const uint64_t both = std::lcm(trips, other.trips);
    return both > kLongestPeriod ? Rhythm{Kind::Irregular}
                                 : Rhythm{std::max(kind, other.kind), both};
  }
  [[nodiscard]] Rhythm times(uint64_t factor, Kind result) const {
    return factor == 0 || factor > kLongestPeriod / trips ? Rhythm{Kind::Irregular}
                                                          : Rhythm{result, trips * factor};
  }
};
using Kind = Rhythm::Kind;

class RhythmReader {
public:
  RhythmReader(const Graph &graph, uint32_t loop, const LoopShape &shape)
      : graph_(graph), program_(graph.program), loop_(program_.loops[loop]) {
    for (const uint32_t phi : shape.additivePhis) {
      rhythms_[phi] = {Kind::Growing};
    }
    for (uint32_t id = program_.blocks[loop_.header].begin; id < program_.blocks[loop_.latch].end;
         ++id) {
      const Instruction &instruction = program_.instructions[id];
      if (!instruction.has(kFloat) &&
          (instruction.op == Op::Atomic || !graph.loadsBehind(id).empty())) {
        counters_ |= graph.writes(instruction).shared;
      }
    }
  }

  Rhythm read() {
    Rhythm all;
    for (uint32_t index = loop_.header; index <= loop_.latch; ++index) {
      const Block &block = program_.blocks[index];
      for (const Phi &phi : index == loop_.header ? std::span<const Phi>() : block.phis) {
        Rhythm joined;
        for (const Phi::Incoming &incoming : phi.incoming) {
          joined = joined.with(of(incoming.value));
        }
        rhythms_[phi.result] = joined;
      }
      for (uint32_t id = block.begin; id < block.end; ++id) {
        const Instruction &instruction = program_.instructions[id];
        for (const uint32_t result : instruction.results) {
          rhythms_[result] = of(instruction);
        }
        const size_t addresses = instruction.op == Op::Store ? 1 : instruction.operands.size();
        for (size_t at = 0; at < addresses && graph_.touchesShared(instruction); ++at) {
          if (graph_.rootsOf(instruction.operands[at]).shared != 0) {
            all = all.with(of(instruction.operands[at]));
          }
        }
      }
      if (block.exit == Block::Exit::Branch &&
          (graph_.side(index, true).touchesShared || graph_.side(index, false).touchesShared)) {
        all = all.with(of(block.condition));
      }
    }
    return all;
  }

private:
  [[nodiscard]] Rhythm of(const Operand &operand) const {
    const auto found =
        operand.kind == Operand::Kind::Register ? rhythms_.find(operand.index) : rhythms_.end();
    return found == rhythms_.end() ? Rhythm{} : found->second;
  }

  [[nodiscard]] Rhythm of(const Instruction &instruction) const {
    const Op op = instruction.op;
    if (op == Op::Load || op == Op::Atomic) {
      const bool counts =
          !instruction.has(kFloat) && (graph_.reads(instruction).shared & counters_) != 0;
      return counts ? Rhythm{Kind::Irregular} : Rhythm{};
    }
    Rhythm all;
    for (const Operand &operand : instruction.operands) {
      all = all.with(of(operand));
    }
    if (all.kind != Kind::Growing) {
      return all;
    }
    const Operand &last = instruction.operands.back();
    const uint64_t constant = last.kind == Operand::Kind::Constant ? last.bits : 0;
    switch (op) {
    case Op::URem:
    case Op::SRem:
      return all.times(constant, Kind::Periodic);
    case Op::And:
      return all.times(constant == 0 || constant > kLongestPeriod ? 0 : std::bit_ceil(constant + 1),
                       Kind::Periodic);
    case Op::UDiv:
    case Op::SDiv:
      return constant == 0 || constant > kLongestPeriod ? all : all.times(constant, Kind::Growing);
    case Op::LShr:
    case Op::AShr:
      return all.times(applyInteger(Op::Shl, 64, 1, constant), Kind::Growing);
    case Op::ULt:
    case Op::ULe:
    case Op::SLt:
    case Op::SLe:
    case Op::FLt:
    case Op::FLe:
      return {}; // It turns once, so the first and the last trips show both sides.
    case Op::Eq:
    case Op::Ne:
      // Counters start at 0.
      return last == Operand::constant(0) ? Rhythm{} : Rhythm{Kind::Irregular};
    default:
      return all;
    }
  }

  const Graph &graph_;
  const Program &program_;
  const Loop &loop_;
  std::unordered_map<uint32_t, Rhythm> rhythms_;
  uint64_t counters_ = 0; ///< As Roots::shared: the integers that the loop updates.
};

} // namespace

void findRhythm(const Graph &graph, uint32_t loop, LoopShape &shape) {
  const Rhythm rhythm = RhythmReader(graph, loop, shape).read();
  shape.tripsDiffer = rhythm.kind != Kind::Periodic;
  shape.period = std::lcm<unsigned>(2, rhythm.trips);
}

} // namespace smemlint::program
