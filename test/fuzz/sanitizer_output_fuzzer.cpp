#include "confirm/experiment.h"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  using namespace smemlint::confirm;
  const std::string output(reinterpret_cast<const char *>(data), size);
  const Verdict verdict = conduct(experimentFor("shared-race"), {{"a.cu", 1, 9}},
                                  [&](Tool, Build) { return Run{{.output = output}}; });
  // No output may pass for a clean run unless both programs said that they had finished.
  const RunLog log = parseRunLog(output);
  if (verdict.kind == Verdict::Kind::NotReproduced &&
      !(log.sanitizerFinished && log.reproducerFinished)) {
    std::abort();
  }
  return 0;
}
