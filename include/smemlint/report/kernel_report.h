#pragma once

#include "smemlint/support/limit.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace smemlint {

enum class KernelStatus : uint8_t { Checked, Partial, Uninstantiated, Skipped };

/// Where the launches that a kernel was checked under come from, the most certain first.
enum class LaunchSource : uint8_t { Seen, Stated, Inferred };

/// A launch that a kernel was checked under, in the host's own names.
struct LaunchReport {
  SourceLocation location;
  std::string block; ///< `256`, `32 x rows`; these two are empty where they are not known.
  std::string dynamicBytes;

  auto operator<=>(const LaunchReport &) const = default;
  SMEMLINT_FIELDS(location, block, dynamicBytes)
};

struct KernelReport {
  std::string name;
  SourceLocation location;
  KernelStatus status = KernelStatus::Checked;
  std::string reason;
  std::optional<bool> usesShared; ///< Unset where that is not known.
  std::optional<LaunchSource> launch;
  bool proved = false;
  /// What the proof needs and the code does not ensure. JSON calls it `requires`.
  std::vector<std::string> conditions;
  std::vector<Limit> limits;
  std::string unproved; ///< Why there is no proof, where one was tried.
  std::vector<LaunchReport> launches;

  SMEMLINT_FIELDS(name, location, status, reason, usesShared, launch, proved, conditions, limits,
                  unproved, launches)
};

} // namespace smemlint
