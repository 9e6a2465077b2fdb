#include "smemlint/report/formats.h"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const std::string_view text(reinterpret_cast<const char *>(data), size);
  llvm::consumeError(smemlint::report::fromJson(text, "/project").takeError());
  return 0;
}
