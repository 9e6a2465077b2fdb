#pragma once

#include "execute/values/numbers.h"
#include "smemlint/program/slice.h"

#include <span>

namespace smemlint::execute {

/// An operand's value in every thread.
struct Lanes {
  Value one;
  const Value *many = nullptr;
  const Numbers *numbers = nullptr;

  [[nodiscard]] bool uniform() const { return many == nullptr && numbers == nullptr; }
  Value operator[](ThreadId thread) const {
    return many != nullptr ? many[thread] : numbers != nullptr ? (*numbers)[thread] : one;
  }
};

/// Keeps a register once while all threads agree on it, and as an array otherwise.
class Registers {
public:
  Registers(const Slice &slice, uint32_t threads)
      : slice_(slice), slots_(slice.slotCount + 1), threads_(threads) {}

  [[nodiscard]] Lanes read(uint32_t reg) const {
    const Slot &slot = slots_[slice_.slotOf[reg]];
    return {slot.one, slot.state == State::Varying ? slot.many.data() : nullptr,
            slot.state == State::Numbers ? &slot.numbers : nullptr};
  }

  /// `everyone` says that no other thread is alive to need the old value.
  void write(uint32_t reg, const Value &value, std::span<const ThreadId> threads, bool everyone) {
    Slot &slot = slots_[slice_.slotOf[reg]];
    if (isFree(reg, everyone) || (slot.state == State::Uniform && slot.one == value)) {
      slot.one = value;
      slot.state = State::Uniform;
    } else {
      writeSome(reg, value, threads);
    }
  }
  /// Leaves any numbers in `numbers`.
  void write(uint32_t reg, Numbers &numbers, std::span<const ThreadId> threads, bool everyone);
  Value *writeLanes(uint32_t reg, bool everyone);

private:
  enum class State : uint8_t { Empty, Uniform, Numbers, Varying };
  struct Slot {
    Value one;
    State state = State::Empty;
    std::vector<Value> many;
    Numbers numbers;
  };

  [[nodiscard]] bool isFree(uint32_t reg, bool everyone) const {
    const uint32_t slot = slice_.slotOf[reg];
    return everyone || slot < slice_.sharedSlots || slots_[slot].state == State::Empty;
  }
  void writeSome(uint32_t reg, const Value &value, std::span<const ThreadId> threads);
  /// The slot's numbers, if it holds nothing but numbers with this object and taint.
  uint64_t *numbersLike(Slot &slot, uint16_t object, uint16_t taint) const;

  const Slice &slice_;
  std::vector<Slot> slots_;
  uint32_t threads_;
};

} // namespace smemlint::execute
