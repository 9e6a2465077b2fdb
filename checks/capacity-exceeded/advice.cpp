#include "advice.h"

#include "checks/source_text.h"
#include "smemlint/program/targets.h"

namespace smemlint::checks::capacity_exceeded {
namespace {

/// A call that opts in, before a statement `kernel<<<...>>>(...);`.
std::optional<Edit> optInEdit(const Kernel &kernel, const symbolic::Launch &launch) {
  const SourceText &source = kernel.source(launch.location.file);
  const std::optional<size_t> token = source.tokenAt(launch.location);
  const std::vector<size_t> statements =
      token ? source.enclosingStatements(*token) : std::vector<size_t>();
  if (statements.empty() || launch.bytesSpelling.begin.line == 0 ||
      source.expressionStart(*token) != statements.front()) {
    return std::nullopt;
  }
  const size_t start = statements.front();
  const std::optional<size_t> chevrons = source.findAhead(start, "<<<");
  if (!chevrons) {
    return std::nullopt;
  }
  return source.insertBefore(start, "cudaFuncSetAttribute(" + source.between(start, *chevrons - 1) +
                                        ", cudaFuncAttributeMaxDynamicSharedMemorySize, " +
                                        launch.bytesSpelling.text + ");");
}

} // namespace

void advise(const Kernel &kernel, Fault &fault) {
  const symbolic::Scenario &scenario = fault.scenario();
  if (!fault.dependsOnLaunch) {
    fault.help({}, "shrink the arrays, or use extern __shared__ memory and opt in to its size");
    return;
  }
  const uint64_t limit = program::mostSharedBytes(kernel.context.architecture).value_or(UINT64_MAX);
  if (*scenario.dynamicBytes > limit - staticUse(kernel.program).bytes) {
    fault.help({}, "use smaller tiles, or fewer of them at a time");
    return;
  }
  fault.help({}, "before the launch, call cudaFuncSetAttribute(kernel, "
                 "cudaFuncAttributeMaxDynamicSharedMemorySize, bytes) with the launch's size");
  if (const auto edit = optInEdit(kernel, *scenario.launch); edit && !scenario.optInBytes) {
    fault.finding.fixes.push_back({"opt in to the launch's dynamic size", {*edit}});
  }
}

} // namespace smemlint::checks::capacity_exceeded
