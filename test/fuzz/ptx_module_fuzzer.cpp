#include "confirm/ptx/rewrite.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  using namespace smemlint::confirm::ptx;
  Module module = parseModule({reinterpret_cast<const char *>(data), size});
  separateExternArrays(module, 64);
  instrument(module, [](const Place &place) { return place.line % 2 == 0; });
  confine(module, {}, std::chrono::seconds(1));
  print(module);
  return 0;
}
