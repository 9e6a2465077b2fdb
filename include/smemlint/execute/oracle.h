#pragma once

#include "smemlint/execute/coverage.h"
#include "smemlint/execute/terms.h"

#include <functional>
#include <unordered_map>

namespace smemlint::execute {

/// A parameter and a byte offset in it.
using ParameterSlot = std::pair<uint32_t, uint32_t>;

/// Where a run takes a pointer argument to point.
constexpr uint64_t baseOf(ParameterSlot slot) {
  return (uint64_t{slot.first} * 4096 + slot.second / 8 + 1) << 40U;
}
/// Where it takes an object that is not shared to lie.
constexpr uint64_t baseOfObject(uint32_t object) {
  return (uint64_t{object} + 1) << 32U | uint64_t{1} << 62U;
}

/// How far a loop has come.
struct LoopProgress {
  uint32_t trips = 0;
  uint32_t entryStep = 0;
  uint32_t tripStep = 0;
  bool bounded = false;      ///< Its counter closes in on a bound.
  bool boundAssumed = false; ///< An unknown decides when it ends.
  bool choseData = false;
};

/// The run needs the number of a value, some of whose data has none yet.
struct Question {
  enum class Kind : uint8_t { Branch, Predicate, Number, SharedIndex, PrivateIndex };
  Kind kind = Kind::Number;
  Value value;
  ThreadId thread = 0;
  bool ownData = true;   ///< Neighbouring threads have data of their own here.
  bool warpData = false; ///< The first and the last thread have.
  bool lastThread = false;
  /// Of an index: whether an address stays inside its array.
  const std::function<bool(uint64_t)> *fits = nullptr;
  Value compared; ///< Of a branch on a comparison in its own block: the first operand.
  uint32_t block = 0;
  uint32_t visit = 0; ///< How often the run has left that block.
  std::span<const LoopProgress> loops;
  const Coverage *covered = nullptr;
};

/// Supplies all that a run cannot know.
class Oracle {
public:
  virtual ~Oracle() = default;

  /// A scalar argument that the launch does not list, from 0 to `most`. A pointer is 0 or 1.
  virtual uint64_t argument(ParameterSlot slot, uint64_t most) = 0;
  /// What global memory holds, if that is settled before anything needs it.
  virtual std::optional<uint64_t> contents(uint64_t /*address*/) { return std::nullopt; }
  /// Gives a value to each open leaf of the question.
  virtual void settle(const Question &question, Terms &terms) = 0;
};

/// An oracle's answers: all those of a run, or those that a counterexample fixes.
struct Recording {
  std::map<ParameterSlot, uint64_t> arguments;
  std::map<uint64_t, uint64_t> memory;           ///< By address.
  std::unordered_map<uint64_t, uint64_t> leaves; ///< By key.
};

/// Gives the recorded answers. For the rest it asks another oracle, or says 0.
class Replay : public Oracle {
public:
  explicit Replay(const Recording &recording, Oracle *rest = nullptr)
      : recording_(recording), rest_(rest) {}

  uint64_t argument(ParameterSlot slot, uint64_t most) override;
  std::optional<uint64_t> contents(uint64_t address) override;
  void settle(const Question &question, Terms &terms) override;

private:
  const Recording &recording_;
  Oracle *rest_;
};

} // namespace smemlint::execute
