#pragma once

#include "smemlint/support/dim3.h"

#include <optional>
#include <string>
#include <utility>

namespace smemlint::symbolic {

/// Something that a launch leaves open, and a run needs a number for.
struct Input {
  enum class Kind : uint8_t {
    HostUnknown,
    Argument, ///< A scalar that the launch does not list.
    DataScale ///< The size of the integers that the kernel loads.
  };
  Kind kind = Kind::HostUnknown;
  std::pair<uint32_t, uint32_t> slot; ///< The unknown and 0, or the parameter and the offset.
  int64_t min = 0;
  int64_t max = INT32_MAX;
  std::string name;

  bool operator==(const Input &other) const { return kind == other.kind && slot == other.slot; }
};

/// What a kernel needs of its inputs.
struct Condition {
  enum class Kind : uint8_t {
    AtMost,
    AtLeast,
    MultipleOf,
    PowerOfTwo,
    ProductAtMost, ///< Of the subject and `other`.
    BytesAtMost,   ///< The launch's dynamic size, which the subject's name spells.
    Block,
  };
  Kind kind = Kind::AtMost;
  Input subject;
  int64_t bound = 0;
  std::optional<Input> other; ///< In AtMost and AtLeast, `factor` times it is added to the bound.
  int64_t factor = 1;
  Dim3 block;

  bool operator==(const Condition &) const = default;
};

/// `cols <= 1024`, `n % 4 == 0`, `a block of 256 threads`.
std::string spell(const Condition &condition);
/// The same as an expression in C++; empty if it is none.
std::string spellAsTest(const Condition &condition);

} // namespace smemlint::symbolic
