#include "smemlint/symbolic/capacity.h"

#include "smemlint/program/targets.h"

namespace smemlint::symbolic {

Obstacle findObstacle(const Scenario &scenario, std::string_view architecture,
                      uint64_t staticBytes) {
  const uint64_t limit =
      program::mostSharedBytes(scenario.launch->architectureOr(architecture)).value_or(UINT64_MAX);
  const uint64_t dynamic = scenario.dynamicBytes.value_or(0);
  if (dynamic == 0 || staticBytes > limit) {
    return Obstacle::None;
  }
  if (dynamic > limit - staticBytes) {
    return Obstacle::TooLarge;
  }
  const std::optional<uint64_t> optIn = scenario.optInBytes;
  const bool aboveDefault = staticBytes + dynamic > program::kDefaultSharedBytes;
  if (!optIn) {
    return aboveDefault ? Obstacle::NoOptIn : Obstacle::None;
  }
  if (*optIn < dynamic) {
    return Obstacle::OptInTooSmall;
  }
  return aboveDefault && *optIn != UINT64_MAX && *optIn > limit - staticBytes ? Obstacle::OptInFails
                                                                              : Obstacle::None;
}

} // namespace smemlint::symbolic
