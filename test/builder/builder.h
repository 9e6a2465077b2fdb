#pragma once

#include "smemlint/verdict/verdict.h"

#include <functional>

namespace smemlint::execute::test {

using program::Op;
using program::Operand;
using verdict::Observation;
using verdict::Verdict;

inline Operand number(uint64_t value) { return Operand::constant(value); }

/// Writes small structured programs of 32-bit values, with no compiler involved.
class Builder {
public:
  Builder();

  /// An array of 32-bit cells.
  uint32_t shared(uint64_t cells);
  Operand thread();
  /// The only argument, `int n`.
  Operand parameter();
  Operand apply(Op op, Operand a, Operand b);
  /// Cell `index` of an input array whose contents are not known.
  Operand input(Operand index);
  void output(Operand value);
  Operand load(uint32_t array, Operand index);
  void store(uint32_t array, Operand index, Operand value);
  void atomicAdd(uint32_t array, Operand index);
  void barrier(uint64_t id = 0, uint64_t threads = 0, uint16_t flags = 0);
  void syncWarp(Operand mask = number(UINT32_MAX));
  Operand emit(program::Instruction instruction, bool hasResult = false);
  Operand cell(uint32_t array, Operand index);

  void branch(
      Operand condition, const std::function<void()> &then,
      const std::function<void()> &otherwise = [] {});
  void loop(Operand trips, const std::function<void(Operand)> &body);

  [[nodiscard]] const program::Program &program() const { return program_; }
  [[nodiscard]] search::Scenarios scenarios(uint32_t threads) const;
  [[nodiscard]] Verdict run(uint32_t threads) const;

private:
  uint32_t startBlock();
  [[nodiscard]] uint32_t currentBlock() const;
  void jump(uint32_t from, uint32_t to);

  program::Program program_;
  uint32_t loop_ = program::kNone;
};

template <typename Kind> std::vector<Kind> eventsOf(const Verdict &exploration) {
  std::vector<Kind> events;
  for (const Observation &observation : exploration.observations) {
    if (const auto *event = std::get_if<Kind>(&observation.event)) {
      events.push_back(*event);
    }
  }
  return events;
}

/// Fully followed, with nothing to report.
inline bool isClean(const Verdict &exploration) {
  return exploration.report.reason.empty() &&
         eventsOf<Launched>(exploration).size() == exploration.observations.size();
}

} // namespace smemlint::execute::test
