#pragma once

#include <cstdint>

namespace smemlint::execute {

using ThreadId = uint16_t;

/// What a value rests on, beyond the code itself.
enum Taint : uint16_t {
  kAssumed = 1U << 0U,   ///< An argument or a size that the code does not fix.
  kData = 1U << 1U,      ///< The contents of input memory.
  kChosen = 1U << 2U,    ///< One of several real possibilities, such as the block's index.
  kOrder = 1U << 3U,     ///< The order in which threads happened to run.
  kPlacement = 1U << 4U, ///< Where global memory lies.
};

/// One thread's value: a number, or a term plus a number.
struct Value {
  uint64_t bits = 0;
  uint32_t term = 0;   ///< 0 for a plain number.
  uint16_t object = 0; ///< One more than the index of the object it points into, or 0.
  uint16_t taint = 0;

  [[nodiscard]] bool sameAs(const Value &other) const {
    return bits == other.bits && term == other.term && object == other.object;
  }
  [[nodiscard]] Value plus(uint64_t offset) const { return {bits + offset, term, object, taint}; }
  [[nodiscard]] Value tainted(uint16_t more) const {
    return {bits, term, object, static_cast<uint16_t>(taint | more)};
  }
  bool operator==(const Value &) const = default;
};

/// A hash that is the same on every platform, so that results repeat.
constexpr uint64_t mix(uint64_t seed, uint64_t value) {
  uint64_t hash = (seed ^ (seed >> 29U)) * 0x9E3779B97F4A7C15ULL + value;
  hash = (hash ^ (hash >> 32U)) * 0xD6E8FEB86659FD93ULL;
  return hash ^ (hash >> 32U);
}

} // namespace smemlint::execute
