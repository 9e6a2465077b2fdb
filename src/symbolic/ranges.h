#pragma once

#include "smemlint/symbolic/pool.h"

#include <algorithm>

namespace smemlint::symbolic {

inline int64_t saturate(__int128_t value) {
  return static_cast<int64_t>(std::clamp<__int128_t>(value, INT64_MIN, INT64_MAX));
}

inline bool isUnbounded(int64_t end) { return end == INT64_MIN || end == INT64_MAX; }

inline Range sum(Range a, Range b) {
  return {a.low == INT64_MIN || b.low == INT64_MIN
              ? INT64_MIN
              : std::min(saturate(__int128_t{a.low} + b.low), INT64_MAX - 1),
          a.high == INT64_MAX || b.high == INT64_MAX
              ? INT64_MAX
              : std::max(saturate(__int128_t{a.high} + b.high), INT64_MIN + 1)};
}

inline Range productOf(Range a, Range b) {
  if (a.within(0, INT32_MAX) && b.within(0, INT32_MAX)) {
    return {a.low * b.low, a.high * b.high};
  }
  const auto times = [](int64_t x, int64_t y) {
    if (x != 0 && y != 0 && (isUnbounded(x) || isUnbounded(y))) {
      return (x < 0) == (y < 0) ? INT64_MAX : INT64_MIN;
    }
    return saturate(__int128_t{x} * y);
  };
  const auto [low, high] = std::minmax(
      {times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  return {std::min(low, INT64_MAX - 1), std::max(high, INT64_MIN + 1)};
}

/// `a + factor * b`; nothing if a coefficient overflows.
inline std::optional<Linear> combined(const Linear &a, const Linear &b, int64_t factor) {
  bool overflows = false;
  const auto scaled = [&](int64_t base, int64_t value) {
    const int64_t result = saturate(__int128_t{value} * factor + base);
    overflows |= isUnbounded(result);
    return result;
  };
  Linear result{.constant = scaled(a.constant, b.constant)};
  result.terms.reserve(a.terms.size() + b.terms.size());
  auto first = a.terms.begin();
  for (const auto &[atom, coefficient] : b.terms) {
    for (; first != a.terms.end() && first->first < atom; ++first) {
      result.terms.push_back(*first);
    }
    const bool shared = first != a.terms.end() && first->first == atom;
    if (const int64_t total = scaled(shared ? (first++)->second : 0, coefficient); total != 0) {
      result.terms.emplace_back(atom, total);
    }
  }
  result.terms.insert(result.terms.end(), first, a.terms.end());
  return overflows ? std::nullopt : std::optional(std::move(result));
}

} // namespace smemlint::symbolic
