#include "fortran/fir/rewrite.h"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  smemlint::fortran::Symbols symbols;
  smemlint::fortran::rewriteCudaOperations({reinterpret_cast<const char *>(data), size}, symbols);
  return 0;
}
