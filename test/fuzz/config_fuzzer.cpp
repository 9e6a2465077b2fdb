#include "smemlint/workflow/config.h"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const llvm::StringRef text(reinterpret_cast<const char *>(data), size);
  auto config = smemlint::workflow::parseConfig(text, "/project/.smemlint.yaml",
                                                {"shared-race", "warp-race"});
  if (config) {
    static_cast<void>(config->excluded.contains("/project/src/a.cu"));
  } else {
    llvm::consumeError(config.takeError());
  }
  return 0;
}
