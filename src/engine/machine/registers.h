#pragma once

#include "engine/flow/slice.h"
#include "engine/values/value.h"

#include <span>

namespace smemlint::engine {

/// An operand's value in every thread.
struct Lanes {
  Value one;
  const Value *many = nullptr;

  [[nodiscard]] bool uniform() const { return many == nullptr; }
  const Value &operator[](ThreadId thread) const { return many != nullptr ? many[thread] : one; }
};

/// Keeps a register once while all threads agree on it, and as an array otherwise.
class Registers {
public:
  Registers(const Slice &slice, uint32_t threads)
      : slice_(slice), slots_(slice.slotCount + 1), threads_(threads) {}

  [[nodiscard]] Lanes read(uint32_t reg) const {
    const Slot &slot = slots_[slice_.slotOf[reg]];
    return {slot.one, slot.state == State::Varying ? slot.many.data() : nullptr};
  }

  /// `everyone` says that no other thread is alive to need the old value.
  void write(uint32_t reg, const Value &value, std::span<const ThreadId> threads, bool everyone) {
    Slot &slot = slots_[slice_.slotOf[reg]];
    if (isFree(reg, everyone) || (slot.state == State::Uniform && slot.one == value)) {
      slot.one = value;
      slot.state = State::Uniform;
      return;
    }
    Value *lanes = writeLanes(reg, everyone);
    for (const ThreadId thread : threads) {
      lanes[thread] = value;
    }
  }

  Value *writeLanes(uint32_t reg, bool everyone) {
    Slot &slot = slots_[slice_.slotOf[reg]];
    if (slot.state == State::Uniform && !isFree(reg, everyone)) {
      slot.many.assign(threads_, slot.one);
    } else if (slot.many.empty()) {
      slot.many.resize(threads_);
    }
    slot.state = State::Varying;
    return slot.many.data();
  }

private:
  enum class State : uint8_t { Empty, Uniform, Varying };
  struct Slot {
    Value one;
    std::vector<Value> many;
    State state = State::Empty;
  };

  [[nodiscard]] bool isFree(uint32_t reg, bool everyone) const {
    const uint32_t slot = slice_.slotOf[reg];
    return everyone || slot < slice_.sharedSlots || slots_[slot].state == State::Empty;
  }

  const Slice &slice_;
  std::vector<Slot> slots_;
  uint32_t threads_;
};

} // namespace smemlint::engine
