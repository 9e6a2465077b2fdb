#include "driver/plan.h"

#include "smemlint/checks/checks.h"
#include "smemlint/checks/launches.h"
#include "smemlint/frontend/changed_files.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace smemlint::driver {
namespace {

bool isHostOnly(const Job &job) { return job.request.command.hostOnly; }

bool needsToolkit(const frontend::CompileCommand &command) {
  return command.kind == frontend::InputKind::Cuda && !command.hostOnly;
}

/// Puts the configuration's flags after the build's, but before the command line's.
llvm::Error addConfiguredFlags(frontend::CompileCommand &command, const Options &options,
                               const workflow::Config &config) {
  if (config.flags.empty()) {
    return llvm::Error::success();
  }
  frontend::CompileCommand configured{command.file, config.directory, {}, "", command.hostOnly};
  frontend::CompileCommand given{command.file, absolutePath("."), {}, "", command.hostOnly};
  if (llvm::Error error = frontend::addFlags(configured, config.flags)) {
    return llvm::createStringError("in the flags of the configuration in " + config.directory +
                                   ": " + llvm::toString(std::move(error)));
  }
  if (llvm::Error error = frontend::addFlags(given, options.inputs.extraFlags)) {
    return error;
  }
  command.flags.insert(std::ranges::find_end(command.flags, given.flags).begin(),
                       configured.flags.begin(), configured.flags.end());
  if (!configured.architecture.empty() && given.architecture.empty() &&
      options.inputs.architectures.empty()) {
    command.architecture = configured.architecture;
    command.targets = configured.targets;
  }
  return llvm::Error::success();
}

llvm::Expected<Job> makeJob(frontend::CompileCommand command, const Options &options,
                            const workflow::Config &config) {
  Job job{.request = {.command = std::move(command),
                      .cacheDirectory = defaultCacheDirectory(),
                      .instantiations = options.instantiations,
                      .excluded = config.excluded},
          .kernelGlobs = options.kernelGlobs,
          .describeLaunches = options.showLaunches,
          .deep = options.effort == "deep",
          .proofs = options.proofs};
  for (const workflow::KernelConfig &kernel : config.kernels) {
    job.overrides.push_back(
        {kernel.name, {kernel.block, kernel.dynamicBytes, kernel.arguments, kernel.boxBytes}});
    for (const std::string &arguments : kernel.templateArguments) {
      job.request.instantiations.push_back(kernel.name + "<" + arguments + ">");
    }
  }
  job.overrides.push_back({.overrides = {.block = options.block}});
  std::vector<std::string> checks = options.checks;
  if (!config.checks.empty()) {
    checks.insert(checks.begin(), config.checks);
  }
  if (llvm::Error error = selectChecks(checks).moveInto(job.checks)) {
    return error;
  }
  if (job.checks.empty()) {
    return llvm::createStringError(
        options.checks.empty() ? "the configuration in " + config.directory + " leaves no rule on"
                               : "--checks leaves no rule on");
  }
  if (!options.reproFolder.empty()) {
    job.checks.emplace(checks::kLaunchRule);
  }
  if (llvm::Error error = addConfiguredFlags(job.request.command, options, config)) {
    return error;
  }
  return job;
}

/// Deals the CUDA files out in the order of their names. Every shard keeps the host files.
void keepShard(std::vector<Job> &jobs, const Options::Shard &shard) {
  std::map<std::string, unsigned> owners;
  for (const Job &job : llvm::make_filter_range(jobs, std::not_fn(isHostOnly))) {
    owners.emplace(job.request.command.file, 0);
  }
  unsigned dealt = 0;
  for (unsigned &owner : llvm::make_second_range(owners)) {
    owner = dealt++ % shard.count + 1;
  }
  std::erase_if(jobs, [&](const Job &job) {
    return !isHostOnly(job) && owners[job.request.command.file] != shard.number;
  });
}

} // namespace

std::string absolutePath(const std::string &path) {
  llvm::SmallString<256> absolute(path);
  if (llvm::sys::fs::make_absolute(absolute)) {
    return {};
  }
  llvm::sys::path::remove_dots(absolute, /*remove_dot_dot=*/true);
  return std::string(absolute);
}

std::vector<std::string> ruleNames() {
  std::vector<std::string> names;
  for (const checks::Rule &rule : checks::rules()) {
    names.emplace_back(rule.name);
  }
  return names;
}

llvm::Expected<std::vector<Job>> planJobs(const Options &options, workflow::ConfigFinder &configs) {
  if (llvm::Error error = selectChecks(options.checks).takeError()) {
    return error;
  }
  std::vector<frontend::CompileCommand> commands;
  const auto resolve = options.changed ? frontend::resolveChangedFiles : frontend::resolveInputs;
  if (llvm::Error error = resolve(options.inputs).moveInto(commands)) {
    return error;
  }
  if (llvm::all_of(commands, [](const auto &command) { return command.hostOnly; }) &&
      !options.allowEmpty) {
    return llvm::createStringError("no CUDA file matched");
  }
  std::string cudaPath;
  if (llvm::Error error = frontend::findToolkit(options.cudaPath).moveInto(cudaPath)) {
    if (llvm::any_of(commands, needsToolkit)) {
      return error;
    }
    llvm::consumeError(std::move(error));
  }
  std::vector<Job> jobs;
  for (frontend::CompileCommand &command : commands) {
    const workflow::Config *config = nullptr;
    if (llvm::Error error = configs.find(command.file).moveInto(config)) {
      return error;
    }
    if (config->excluded.contains(command.file)) {
      continue;
    }
    if (llvm::Error error =
            makeJob(std::move(command), options, *config).moveInto(jobs.emplace_back())) {
      return error;
    }
    jobs.back().request.cudaPath = cudaPath;
  }
  if (llvm::all_of(jobs, isHostOnly) && !options.allowEmpty) {
    return llvm::createStringError("the configuration excludes every CUDA file");
  }
  keepShard(jobs, options.shard);
  return jobs;
}

} // namespace smemlint::driver
