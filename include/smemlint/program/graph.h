#pragma once

#include "smemlint/program/program.h"

#include <bitset>
#include <map>
#include <optional>
#include <span>
#include <vector>

namespace smemlint::program {

/// The objects that an address may point into. Objects share bits when there are many.
struct Roots {
  uint64_t shared = 0;
  std::bitset<256> local;
  uint64_t global = 0;

  [[nodiscard]] bool any() const { return (shared | global) != 0 || local.any(); }
  [[nodiscard]] bool meets(const Roots &other) const {
    return ((shared & other.shared) | (global & other.global)) != 0 || (local & other.local).any();
  }
  /// Returns whether anything was added.
  bool add(const Roots &other) {
    const Roots before = *this;
    *this = {shared | other.shared, local | other.local, global | other.global};
    return *this != before;
  }
  bool operator==(const Roots &) const = default;
};

/// Where a register gets its value: an instruction, or else a phi.
struct Definition {
  uint32_t block = 0;
  uint32_t instruction = kNone;
  const Phi *phi = nullptr;
};

/// What lies on one side of a branch, before the sides meet again.
struct Side {
  bool touchesShared = false;
  bool onlyTraps = false;
  bool returns = false;      ///< It holds an explicit `return` from the kernel.
  uint64_t sharedWrites = 0; ///< As Roots::shared.
};

/// Facts about a program that hold in every run.
class Graph {
public:
  explicit Graph(const Program &program);

  const Program &program;

  [[nodiscard]] const Definition &definition(uint32_t reg) const { return definitions_[reg]; }
  /// The instruction that computes an operand, or null.
  [[nodiscard]] const Instruction *source(const Operand &operand) const;
  [[nodiscard]] uint32_t blockOf(uint32_t instruction) const { return blockOf_[instruction]; }
  [[nodiscard]] bool inLoop(uint32_t block, uint32_t loop) const {
    return program.loops[loop].header <= block && block <= program.loops[loop].latch;
  }

  [[nodiscard]] Roots rootsOf(const Operand &operand) const;
  [[nodiscard]] Roots rootsOfObject(uint32_t object) const { return objectRoots_[object]; }
  [[nodiscard]] Roots reads(const Instruction &instruction) const;
  [[nodiscard]] Roots writes(const Instruction &instruction) const;
  [[nodiscard]] bool touchesShared(const Instruction &instruction) const {
    return (reads(instruction).shared | writes(instruction).shared) != 0;
  }

  [[nodiscard]] const Side &side(uint32_t branch, bool taken) const;
  /// The shared loads that a store's value is computed from.
  [[nodiscard]] const std::vector<uint32_t> &loadsBehind(uint32_t store) const {
    return loadsBehind_[store];
  }
  /// As Roots::shared: the objects accessed at addresses that are computed from those loads.
  [[nodiscard]] uint64_t indexedByLoadsBehind(uint32_t store) const;

  /// Whether a store writes just what the last access before it loaded from shared memory.
  [[nodiscard]] bool copiesLastLoad(uint32_t store) const;
  /// Whether both sides of a comparison are loaded from one shared array.
  [[nodiscard]] bool comparesWithinArray(const Instruction &test) const;
  /// The constants that a register is tested for equality with, as by a `switch`.
  [[nodiscard]] std::span<const uint64_t> casesOf(const Operand &operand) const;

private:
  void findRoots();
  bool propagateRoots(const Instruction &instruction);
  void findLoadsBehind(uint32_t store);
  [[nodiscard]] Side summarise(uint32_t start, uint32_t join) const;

  std::vector<Definition> definitions_;
  std::vector<uint32_t> blockOf_;
  std::vector<Roots> objectRoots_;
  std::vector<Roots> registerRoots_;
  std::map<uint32_t, Roots>
      storedRoots_; ///< By object: where the addresses stored in it may point.
  std::vector<std::vector<uint32_t>> loadsBehind_;
  std::map<uint32_t, std::vector<uint64_t>> cases_;
  mutable std::vector<std::optional<Side>> sides_;
};

constexpr bool isPure(Op op) { return op <= Op::Opaque; }
/// Barriers, fences, waits and the like.
bool synchronises(const Instruction &instruction);
/// A volatile or atomic access, through which threads can signal each other.
bool isStrong(const Instruction &instruction);
/// Whether threads may have to wait at it for others.
bool mayBlock(Op op);
/// Whether other threads may run before the next instruction does.
inline bool maySuspend(Op op) { return mayBlock(op) || op == Op::Vote; }
/// The operands of a store, a fill or an atomic from this one on are the values that it writes.
size_t firstWrittenOperand(const Instruction &instruction);
std::vector<uint32_t> successors(const Block &block);
/// By object: where runs and proofs take the shared ones to start, each at a multiple of 1,024.
std::vector<uint64_t> sharedBases(const Program &program);

} // namespace smemlint::program
