#include "checks/check.h"
#include "advice.h"
#include "checks/spelling.h"
#include "smemlint/program/targets.h"
#include "smemlint/symbolic/capacity.h"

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

std::string spellObstacle(const std::string &architecture, const symbolic::Scenario &scenario,
                          uint64_t staticBytes) {
  std::string most = "a block on " + architecture + " can have at most " +
                     std::to_string(mostSharedBytes(architecture).value_or(0));
  switch (symbolic::findObstacle(scenario, architecture, staticBytes)) {
  case symbolic::Obstacle::NoOptIn:
    return "without the opt-in attribute a block can have at most " +
           std::to_string(kDefaultSharedBytes);
  case symbolic::Obstacle::OptInTooSmall:
    return "cudaFuncSetAttribute allows only " + counted(*scenario.optInBytes, "dynamic byte");
  case symbolic::Obstacle::OptInFails:
    return "the opt-in to " + counted(*scenario.optInBytes, "byte") + " fails, because " + most;
  default:
    return most;
  }
}

std::optional<Fault> observe(const Kernel &kernel, const verdict::Observation &observation) {
  const bool refused = std::holds_alternative<execute::ExcessCapacity>(observation.event);
  if (!refused && !std::holds_alternative<execute::Launched>(observation.event)) {
    return std::nullopt;
  }
  const StaticUse use = staticUse(kernel.program);
  if (use.bytes > mostStaticBytes(kernel.context.architecture)) {
    return refused ? std::nullopt : std::optional(staticFault(kernel, observation, use));
  }
  if (!refused) {
    return std::nullopt;
  }
  const symbolic::Scenario &scenario = observation.scenario;
  const std::string why = spellObstacle(
      scenario.launch->architectureOr(kernel.context.architecture), scenario, use.bytes);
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
