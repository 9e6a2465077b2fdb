#pragma once

#include "execute/memory/layout.h"
#include "execute/part.h"
#include "execute/values/inputs.h"
#include "execute/values/registers.h"

namespace smemlint::execute {

/// Holds the registers, computes what needs no memory, and asks the oracle for what is not known.
class Evaluator : Part {
public:
  Evaluator(const Part &run, const Layout &layout, Oracle &oracle);

  Inputs inputs;

  [[nodiscard]] Lanes read(const Operand &operand) const;
  [[nodiscard]] Lanes read(uint32_t reg) const { return registers_.read(reg); }
  /// These write for the group that runs.
  void write(uint32_t reg, const Value &value) {
    registers_.write(reg, value, group_.threads, scheduler_.everyone());
  }
  void write(uint32_t reg, Numbers &numbers) {
    registers_.write(reg, numbers, group_.threads, scheduler_.everyone());
  }
  Value *writeLanes(uint32_t reg) { return registers_.writeLanes(reg, scheduler_.everyone()); }
  /// Keeps every thread's value but those that the caller then sets.
  Value *writeSomeLanes(uint32_t reg) { return registers_.writeLanes(reg, false); }
  /// Writes `valueFor(thread)`, which is computed once if it is `uniform`.
  template <typename ValueFor>
  void writeEach(uint32_t reg, bool uniform, const ValueFor &valueFor) {
    if (uniform) {
      write(reg, valueFor(group_.threads.front()));
      return;
    }
    charge(group_.threads.size());
    Value *results = writeLanes(reg);
    for (const ThreadId thread : group_.threads) {
      results[thread] = valueFor(thread);
    }
  }
  /// The group's values as plain numbers, if they are. The last three results stay valid.
  std::optional<Column> columnOf(const Lanes &lanes);

  void compute(const Instruction &instruction);
  void computeSelect(const Instruction &instruction);
  void computeOpaque(const Instruction &instruction);
  void computeFresh(const Instruction &instruction);
  void computeSpecial(const Instruction &instruction);
  void carry(const Instruction &instruction);

  /// The number in a value that must have one now, such as a size or a mask.
  uint64_t number(const Value &value);
  bool decideTruth(const Lanes &predicate, ThreadId thread);
  /// Adds where the run is to a question, and returns the number that the oracle's answer gives.
  uint64_t ask(Question question);
  /// Whether neighbouring threads have data of their own here, rather than one shared unknown.
  [[nodiscard]] bool isOwnData(const Lanes &lanes) const;
  /// Whether the unknown differs between the ends of the group, as a row's length does by warp.
  [[nodiscard]] bool isWarpData(const Lanes &lanes) const;

private:
  [[nodiscard]] bool tracksInputs() const;

  const Layout &layout_;
  Oracle &oracle_;
  Registers registers_;
  Numbers numbers_; ///< Where a result is computed before it is written.
  std::array<std::vector<uint64_t>, 3> gathered_;
  size_t nextGathered_ = 0;
  std::map<SpecialRegister, Numbers> specials_;
};

} // namespace smemlint::execute
