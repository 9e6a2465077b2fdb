#include "confirm/manifest.h"

#include <cstdint>
#include <stdexcept>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  try {
    smemlint::confirm::parseManifest({reinterpret_cast<const char *>(data), size}, "/reproducers");
  } catch (const std::runtime_error &) {
    return 0;
  }
  return 0;
}
