#pragma once

#include "smemlint/execute/terms.h"

#include <span>
#include <vector>

namespace smemlint::execute {

/// Each thread's value where all are numbers with one object and one taint, as most indexes are.
/// An operation on them is a plain loop.
struct Numbers {
  /// A thread that also keeps its number as a term over the inputs.
  struct Tracked {
    uint32_t thread = UINT32_MAX;
    Value value;
  };
  std::vector<uint64_t> bits;
  uint16_t object = 0;
  uint16_t taint = 0;
  std::array<Tracked, 2> tracked;

  [[nodiscard]] bool tracksAny() const {
    return (tracked[0].thread & tracked[1].thread) != UINT32_MAX;
  }
  void addTaint(uint16_t more) {
    taint |= more;
    for (Tracked &one : tracked) {
      one.value.taint |= more;
    }
  }
  Value operator[](ThreadId thread) const {
    return thread == tracked[0].thread   ? tracked[0].value
           : thread == tracked[1].thread ? tracked[1].value
                                         : Value{bits[thread], 0, object, taint};
  }
};

/// An operand of such a loop: an array, or else one number for all threads.
struct Column {
  const uint64_t *many = nullptr;
  Value one; ///< Has the object and the taint in both cases.

  uint64_t operator[](size_t thread) const { return many != nullptr ? many[thread] : one.bits; }
};

/// Computes `result` for the threads from `first` to `last`. Returns false for operations that
/// need more than the bits of their operands.
bool applyToColumns(Operation operation, const Column &a, const Column &b, ThreadId first,
                    ThreadId last, Numbers &result);

} // namespace smemlint::execute
