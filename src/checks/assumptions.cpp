#include "checks/assumptions.h"

#include "checks/spelling.h"
#include "smemlint/support/block_text.h"

#include <llvm/ADT/StringExtras.h>

namespace smemlint::checks {
namespace {

/// "n = 96": the values that the run happened to have for the launch's main unknowns.
std::string spellExample(const symbolic::Scenario &scenario) {
  std::vector<verdict::NeededValue> values;
  for (const uint32_t unknown : scenario.keyUnknowns) {
    if (const symbolic::Unknown &range = scenario.launch->unknowns[unknown]; range.max > 1) {
      values.push_back({{.name = range.name}, scenario.values[unknown]});
    }
  }
  return verdict::spell(values);
}

} // namespace

void noteLaunch(Fault &fault) {
  const verdict::Observation &observation = *fault.observation;
  const symbolic::Scenario &scenario = fault.scenario();
  const symbolic::Launch &launch = *scenario.launch;
  if (!fault.dependsOnLaunch) {
    return;
  }
  if (const std::optional<verdict::Admission> &test = observation.admission) {
    fault.note(test->location, "this test admits " + test->name +
                                   (test->upper ? " up to " : " down to ") +
                                   std::to_string(test->bound));
  }
  if (launch.location != fault.finding.location) {
    std::string message = "launched here";
    if (!scenario.blockInferred) {
      message += " with " + spellBlock(scenario.block);
    }
    if (const std::string example = spellExample(scenario);
        observation.needs.empty() && !example.empty()) {
      message += ", for example with " + example;
    }
    fault.note(launch.location, message, Role::Launch);
  }
  for (const SourceLocation &caller : launch.callers) {
    fault.note(caller, "the launch is reached through this call", Role::Launch);
  }
}

std::string spellAssumption(const Fault &fault) {
  if (!fault.dependsOnLaunch) {
    return {};
  }
  const symbolic::Scenario &scenario = fault.scenario();
  const std::string needs = verdict::spell(fault.observation->needs);
  std::vector<std::string> remarks;
  if (fault.dataIndexed) {
    remarks.emplace_back("the index depends on the data");
  }
  if (scenario.blockInferred) {
    remarks.push_back("assuming " + describeBlock(scenario.block));
  } else if (!scenario.launch->reached) {
    remarks.emplace_back("assuming that this launch is reached");
  }
  if (const std::string example = spellExample(scenario);
      needs.empty() && !example.empty() && scenario.launch->location == fault.finding.location) {
    remarks.push_back("for example with " + example);
  }
  return (needs.empty() ? "" : ", when " + needs) +
         (remarks.empty() ? "" : " (" + llvm::join(remarks, "; ") + ")");
}

} // namespace smemlint::checks
