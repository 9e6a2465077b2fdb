#pragma once

#include "smemlint/symbolic/scenario.h"

#include <string_view>

namespace smemlint::symbolic {

/// Why CUDA refuses a launch's shared memory.
enum class Obstacle : uint8_t { None, TooLarge, NoOptIn, OptInTooSmall, OptInFails };

Obstacle findObstacle(const Scenario &scenario, std::string_view architecture,
                      uint64_t staticBytes);

} // namespace smemlint::symbolic
