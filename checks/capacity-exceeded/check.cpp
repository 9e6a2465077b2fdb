#include "checks/check.h"
#include "advice.h"
#include "checks/spelling.h"
#include "smemlint/program/targets.h"

namespace smemlint::checks::capacity_exceeded {
namespace {

using program::kDefaultSharedBytes;
using program::mostSharedBytes;
using program::mostStaticBytes;
using program::StaticUse;

Fault staticFault(const Kernel &kernel, const verdict::Observation &observation, StaticUse use) {
  const std::string &architecture = kernel.context.architecture;
  Fault fault = faultAt(observation, kernel.object(use.largest).declaration,
                        "'" + kernel.program.name + "' declares " + counted(use.bytes, "byte") +
                            " of static shared memory, but " + architecture + " allows " +
                            std::to_string(mostStaticBytes(architecture)));
  fault.finding.severity = Severity::Error;
  fault.object = use.largest;
  fault.dependsOnLaunch = false;
  return fault;
}

/// Why a launch fails; empty if it does not.
std::string obstacle(const std::string &architecture, const symbolic::Scenario &scenario,
                     uint64_t staticBytes) {
  const uint64_t limit = mostSharedBytes(architecture).value_or(UINT64_MAX);
  const uint64_t dynamic = *scenario.dynamicBytes;
  std::string most = "a block on " + architecture + " can have at most " + std::to_string(limit);
  if (dynamic > limit - staticBytes) {
    return most;
  }
  const std::optional<uint64_t> optIn = scenario.optInBytes;
  const bool aboveDefault = staticBytes + dynamic > kDefaultSharedBytes;
  if (!optIn) {
    return aboveDefault ? "without the opt-in attribute a block can have at most " +
                              std::to_string(kDefaultSharedBytes)
                        : "";
  }
  if (*optIn < dynamic) {
    return "cudaFuncSetAttribute allows only " + counted(*optIn, "dynamic byte");
  }
  if (aboveDefault && *optIn != UINT64_MAX && *optIn > limit - staticBytes) {
    return "the opt-in to " + counted(*optIn, "byte") + " fails, because " + most;
  }
  return {};
}

std::optional<Fault> observe(const Kernel &kernel, const verdict::Observation &observation) {
  if (!std::holds_alternative<execute::Launched>(observation.event)) {
    return std::nullopt;
  }
  const StaticUse use = staticUse(kernel.program);
  if (use.bytes > mostStaticBytes(kernel.context.architecture)) {
    return staticFault(kernel, observation, use);
  }
  const symbolic::Scenario &scenario = observation.scenario;
  if (scenario.bytesAssumed || scenario.dynamicBytes.value_or(0) == 0 ||
      scenario.launch->location.line == 0) {
    return std::nullopt;
  }
  const std::string why = obstacle(kernel.context.architecture, scenario, use.bytes);
  if (why.empty()) {
    return std::nullopt;
  }
  Fault fault =
      faultAt(observation, scenario.launch->location,
              "the launch of '" + kernel.program.name + "' asks for " + spellDynamicSize(scenario) +
                  " of dynamic shared memory" +
                  (use.bytes == 0 ? "" : " on top of " + counted(use.bytes, "static byte")) +
                  ", but " + why);
  fault.weight = *scenario.dynamicBytes;
  return fault;
}

} // namespace

Check define() { return {.observe = observe, .advise = advise}; }

} // namespace smemlint::checks::capacity_exceeded
