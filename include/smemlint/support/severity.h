#pragma once

#include <cstdint>

namespace smemlint {

enum class Severity : uint8_t { Note, Warning, Error };

} // namespace smemlint
