#include "smemlint/lsp/server.h"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  std::string input(reinterpret_cast<const char *>(data), size);
  if (std::FILE *in = fmemopen(input.data(), size, "r")) {
    llvm::raw_null_ostream out;
    smemlint::lsp::serve(in, out, [](const auto &...) { return smemlint::lsp::Lint{}; }, "0");
    std::fclose(in);
  }
  return 0;
}
