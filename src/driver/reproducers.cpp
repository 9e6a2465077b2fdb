#include "driver/reproducers.h"

#include "smemlint/checks/launches.h"
#include "smemlint/report/repro.h"

#include <algorithm>

namespace smemlint::driver {

std::vector<Finding> takeLaunches(Report &report) {
  const auto isLaunch = [](const Finding &finding) { return finding.rule == checks::kLaunchRule; };
  std::vector<Finding> launches;
  std::ranges::copy_if(report.findings, std::back_inserter(launches), isLaunch);
  std::erase_if(report.findings, isLaunch);
  return launches;
}

llvm::Error emitReproducers(const std::string &folder, const std::vector<Job> &jobs,
                            std::vector<Finding> findings, const std::vector<Finding> &launches) {
  std::map<std::string, report::UnitFlags> units;
  for (const Job &job : jobs) {
    const frontend::CompileCommand &command = job.request.command;
    units.emplace(command.file, report::UnitFlags{command.directory, command.flags});
  }
  findings.insert(findings.end(), launches.begin(), launches.end());
  return report::writeReproducers(folder, findings, units);
}

} // namespace smemlint::driver
