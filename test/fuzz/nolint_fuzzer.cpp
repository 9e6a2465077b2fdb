#include "smemlint/workflow/suppressions.h"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  using namespace smemlint;
  for (const std::string file : {"/project/a.cu", "/project/a.cuf", "/project/a.py"}) {
    const workflow::Buffers buffers{{file, {reinterpret_cast<const char *>(data), size}}};
    workflow::Suppressions suppressions({"shared-race", "warp-race"}, buffers);
    Report report{.findings = {{.rule = "shared-race", .location = {file, 2, 1}}}};
    suppressions.apply(report);
    suppressions.unused(report, {file}, {"shared-race"});
  }
  return 0;
}
