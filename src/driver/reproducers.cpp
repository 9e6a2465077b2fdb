#include "driver/reproducers.h"

#include "smemlint/checks/launches.h"
#include "smemlint/report/repro.h"
#include "smemlint/support/names.h"
#include "smemlint/workflow/edits.h"

#include <algorithm>

namespace smemlint::driver {
namespace {

bool isLaunch(const Finding &finding) { return finding.rule == checks::kLaunchRule; }

/// A finding in a kernel's text has no witness. It borrows a launch of that kernel, to be run with
/// and without its fix.
report::Replay replayOf(const Finding &finding, const std::vector<Finding> &launches) {
  const std::string &file = finding.location.file;
  const auto original = std::ranges::find_if(launches, [&](const Finding &candidate) {
    return candidate.rule == finding.rule && candidate.location == finding.location;
  });
  const auto launch = std::ranges::find_if(launches, [&](const Finding &candidate) {
    return isLaunch(candidate) && candidate.witness->unit == file &&
           withoutTemplateArguments(candidate.kernel) == finding.kernel;
  });
  if (finding.witness || original == launches.end() || launch == launches.end()) {
    return {finding};
  }
  const std::optional<workflow::Buffers> fixed = workflow::applyEdits(original->fixes[0].edits, {});
  if (!fixed || fixed->size() != 1 || !fixed->contains(file)) {
    return {finding};
  }
  report::Replay replay{finding, fixed->at(file)};
  replay.finding.kernel = launch->kernel;
  replay.finding.witness = launch->witness;
  return replay;
}

} // namespace

std::vector<Finding> takeLaunches(Report &report) {
  std::vector<Finding> launches;
  std::ranges::copy_if(report.findings, std::back_inserter(launches), [](const Finding &finding) {
    return isLaunch(finding) || (!finding.witness && !finding.fixes.empty());
  });
  std::erase_if(report.findings, isLaunch);
  return launches;
}

llvm::Error emitReproducers(const std::string &folder, const std::vector<Job> &jobs,
                            const std::vector<Finding> &findings,
                            const std::vector<Finding> &launches, bool withLaunches) {
  std::map<std::string, report::UnitFlags> units;
  for (const Job &job : jobs) {
    const frontend::CompileCommand &command = job.request.command;
    units.emplace(command.file, report::UnitFlags{command.directory, command.flags});
  }
  std::vector<report::Replay> replays;
  replays.reserve(findings.size());
  for (const Finding &finding : findings) {
    replays.push_back(replayOf(finding, launches));
  }
  for (const Finding &launch : launches) {
    if (withLaunches && isLaunch(launch)) {
      replays.push_back({launch});
    }
  }
  return report::writeReproducers(folder, replays, units);
}

} // namespace smemlint::driver
