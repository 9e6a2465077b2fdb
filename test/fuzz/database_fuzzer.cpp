#include "frontend/database.h"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const llvm::StringRef text(reinterpret_cast<const char *>(data), size);
  if (auto entries = llvm::expectedToOptional(
          smemlint::frontend::parseDatabase(text, "/nonexistent/compile_commands.json"))) {
    for (const smemlint::frontend::DatabaseEntry &entry : *entries) {
      static_cast<void>(entry.isCuda());
    }
  }
  return 0;
}
