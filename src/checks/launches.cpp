#include "smemlint/checks/launches.h"

#include "checks/witness.h"
#include "smemlint/symbolic/expressions.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace smemlint::checks {

std::vector<Finding> listLaunches(const KernelContext &context,
                                  const std::vector<verdict::Observation> &observations) {
  const Kernel kernel(context, observations);
  std::set<const symbolic::Launch *> listed;
  std::vector<Finding> notes;
  for (const verdict::Observation &observation : observations) {
    const symbolic::Launch &launch = *observation.scenario.launch;
    if (!std::holds_alternative<execute::Launched>(observation.event) ||
        !listed.insert(&launch).second) {
      continue;
    }
    // Launches through one wrapper differ in their outermost call.
    const SourceLocation &place = launch.callers.empty() ? launch.location : launch.callers.back();
    notes.push_back({.rule = std::string(kLaunchRule),
                     .severity = Severity::Note,
                     .location = place.line != 0 ? place : context.program.location,
                     .kernel = context.program.name,
                     .witness = witnessOf(kernel, {.observation = &observation})});
  }
  return notes;
}

std::vector<LaunchReport> summarizeLaunches(const std::vector<symbolic::Launch> &launches) {
  std::set<LaunchReport> reports;
  for (const symbolic::Launch &launch : launches) {
    const auto spell = [&](symbolic::ExprId id) {
      return id == symbolic::kNoExpr ? "" : symbolic::spell(launch, id);
    };
    std::vector<std::string> block;
    llvm::transform(launch.block, std::back_inserter(block), spell);
    while (block.size() > 1 && (block.back().empty() || block.back() == "1")) {
      block.pop_back();
    }
    if (launch.location.line != 0) {
      reports.insert({launch.location, llvm::join(block, " x "), spell(launch.dynamicBytes)});
    }
  }
  return {reports.begin(), reports.end()};
}

} // namespace smemlint::checks
