#include "fortran/source/outline.h"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const llvm::StringRef text(reinterpret_cast<const char *>(data), size);
  const smemlint::fortran::Outline outline = smemlint::fortran::outlineOf(text);
  smemlint::fortran::blanked(text, {outline.damagedBy(text.count('\n') / 2)});
  return 0;
}
