#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

namespace smemlint::report {

// How reports spell each enumeration, in the order of its values.
inline constexpr std::array<std::string_view, 3> kSeverityNames{"note", "warning", "error"};
inline constexpr std::array<std::string_view, 4> kStatusNames{"checked", "partial",
                                                              "uninstantiated", "skipped"};
inline constexpr std::array<std::string_view, 3> kLaunchNames{"seen", "stated", "inferred"};
inline constexpr std::array<std::string_view, 6> kRoleNames{"access", "caller", "launch",
                                                            "note",   "help",   "origin"};
inline constexpr std::array<std::string_view, 7> kStepKindNames{
    "action", "conflict", "wait", "repeat", "barrier", "missing", "event"};
inline constexpr std::array<std::string_view, 4> kStretchKindNames{"owned", "neutral", "faulty",
                                                                   "absent"};

inline constexpr int kJsonVersion = 1;

template <typename Enum, size_t Size>
std::string_view spell(Enum value, const std::array<std::string_view, Size> &names) {
  return names.at(static_cast<size_t>(value));
}

template <typename Enum, size_t Size>
std::optional<Enum> named(std::string_view name, const std::array<std::string_view, Size> &names) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) {
    return std::nullopt;
  }
  return static_cast<Enum>(found - names.begin());
}

} // namespace smemlint::report
