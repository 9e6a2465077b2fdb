#pragma once

#include "smemlint/program/program.h"

#include <optional>
#include <string_view>

namespace smemlint::program {

inline constexpr uint32_t kMostThreads = 1024;
/// The shared memory that every architecture gives a block without being asked.
inline constexpr uint64_t kDefaultSharedBytes = 48 * 1024;

/// The most shared memory that one block can have, for 90 as sm_90. Unset if that is not known.
std::optional<uint64_t> mostSharedBytes(unsigned capability);
/// The same for a name such as `sm_90a`.
std::optional<uint64_t> mostSharedBytes(std::string_view architecture);
/// The most that a kernel can declare statically.
uint64_t mostStaticBytes(std::string_view architecture);

struct StaticUse {
  uint64_t bytes = 0;
  uint32_t largest = kNone; ///< The object.
};

/// The static shared arrays that the code refers to, with their padding; the compiler drops the
/// others.
StaticUse staticUse(const Program &program);

} // namespace smemlint::program
