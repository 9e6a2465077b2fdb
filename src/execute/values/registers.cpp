#include "execute/values/registers.h"

namespace smemlint::execute {

uint64_t *Registers::numbersLike(Slot &slot, uint16_t object, uint16_t taint) const {
  Numbers &numbers = slot.numbers;
  if (slot.state == State::Uniform && slot.one == Value{slot.one.bits, 0, object, taint}) {
    numbers.bits.assign(threads_, slot.one.bits);
    numbers.object = object;
    numbers.taint = taint;
    numbers.tracked = {};
    slot.state = State::Numbers;
  }
  const bool alike = slot.state == State::Numbers && numbers.object == object &&
                     numbers.taint == taint && !numbers.tracksAny();
  return alike ? numbers.bits.data() : nullptr;
}

void Registers::writeSome(uint32_t reg, const Value &value, std::span<const ThreadId> threads) {
  Slot &slot = slots_[slice_.slotOf[reg]];
  if (uint64_t *bits = value.term == 0 ? numbersLike(slot, value.object, value.taint) : nullptr) {
    for (const ThreadId thread : threads) {
      bits[thread] = value.bits;
    }
    return;
  }
  Value *lanes = writeLanes(reg, false);
  for (const ThreadId thread : threads) {
    lanes[thread] = value;
  }
}

void Registers::write(uint32_t reg, Numbers &numbers, std::span<const ThreadId> threads,
                      bool everyone) {
  Slot &slot = slots_[slice_.slotOf[reg]];
  if (isFree(reg, everyone)) {
    std::swap(slot.numbers, numbers);
    numbers.bits.resize(threads_);
    slot.state = State::Numbers;
  } else if (uint64_t *bits =
                 numbers.tracksAny() ? nullptr : numbersLike(slot, numbers.object, numbers.taint)) {
    for (const ThreadId thread : threads) {
      bits[thread] = numbers.bits[thread];
    }
  } else {
    Value *lanes = writeLanes(reg, false);
    for (const ThreadId thread : threads) {
      lanes[thread] = numbers[thread];
    }
  }
}

Value *Registers::writeLanes(uint32_t reg, bool everyone) {
  Slot &slot = slots_[slice_.slotOf[reg]];
  slot.many.resize(threads_);
  if (slot.state != State::Varying && !isFree(reg, everyone)) {
    const Lanes old = read(reg);
    for (uint32_t thread = 0; thread < threads_; ++thread) {
      slot.many[thread] = old[thread];
    }
  }
  slot.state = State::Varying;
  return slot.many.data();
}

} // namespace smemlint::execute
