#include "smemlint/workflow/baseline.h"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const llvm::StringRef text(reinterpret_cast<const char *>(data), size);
  llvm::consumeError(smemlint::workflow::Baseline().read(text, "baseline.json"));
  return 0;
}
