#include "confirm/program.h"

#include "confirm/text.h"

#include <iostream>
#include <semaphore>
#include <syncstream>

namespace smemlint::confirm {
namespace {

constexpr std::chrono::seconds kBuildLimit{1800};
constexpr std::chrono::seconds kAlarmMargin{2};

/// Runs share the GPU's time, so many at once would only push each other over the limit.
constexpr int kConcurrentRuns = 6;
std::counting_semaphore<kConcurrentRuns> gpuSlots(kConcurrentRuns);

struct GpuSlot {
  GpuSlot() { gpuSlots.acquire(); }
  GpuSlot(const GpuSlot &) = delete;
  GpuSlot &operator=(const GpuSlot &) = delete;
  ~GpuSlot() { gpuSlots.release(); }
};

std::string toolName(Tool tool) {
  switch (tool) {
  case Tool::Memcheck:
    return "memcheck";
  case Tool::Racecheck:
  case Tool::Hazards:
    return "racecheck";
  case Tool::Synccheck:
    return "synccheck";
  case Tool::Initcheck:
    return "initcheck";
  case Tool::None:
    break;
  }
  return "native";
}

std::string executableName(Build build) { return build == Build::Debug ? "debug" : "optimized"; }

/// Linked into every program, so that it ends even if this one is killed first.
std::string alarmSource(std::chrono::seconds limit) {
  return "#include <unistd.h>\nstatic const unsigned armed = alarm(" +
         std::to_string((limit + kAlarmMargin).count()) + ");\n";
}

std::string firstError(const ProcessResult &result) {
  if (result.timedOut) {
    return "no end after " + std::to_string(kBuildLimit.count()) + " s";
  }
  for (const std::string_view sign : {"error", "fatal"}) {
    if (const std::string_view line = lineWith(result.output, sign); !line.empty()) {
      return std::string(line);
    }
  }
  return "exit status " + std::to_string(result.status);
}

} // namespace

std::string describe(Tool tool, Build build) {
  return toolName(tool) + (build == Build::Debug ? ", -G" : "");
}

// nvcc pastes its arguments into shell commands. So it sees none of the user's paths, only links
// with fixed names.
Program::Program(const Source &source, const Toolchain &tools, const Options &options)
    : tools_(tools), options_(options), title_(source.folder + "/" + source.name),
      flags_(source.flags) {
  scratch_.link("source", source.folder);
  writeFile(scratch_.file("smemlint_main.cu"), "#include \"source/" + source.name + "\"\n");
  writeFile(scratch_.file("smemlint_alarm.cpp"), alarmSource(options.timeLimit));
  for (size_t i = 0; i < source.includeFolders.size(); ++i) {
    const std::string name = "include" + std::to_string(i);
    scratch_.link(name, source.includeFolders[i]);
    flags_.push_back("-I" + name);
  }
  flags_.insert(flags_.end(), options.nvccFlags.begin(), options.nvccFlags.end());
}

void Program::build(Build build) {
  if (built_.contains(build)) {
    return;
  }
  const std::string &target = tools_.architecture;
  std::vector<std::string> command{tools_.nvcc,
                                   "-w",
                                   "-gencode=arch=compute_" + target.substr(3) + ",code=" + target,
                                   build == Build::Debug ? "-G" : "-lineinfo",
                                   "smemlint_main.cu",
                                   "smemlint_alarm.cpp",
                                   "-o",
                                   executableName(build)};
  command.insert(command.end(), flags_.begin(), flags_.end());
  if (const ProcessResult result = execute(command, kBuildLimit); !result.succeeded()) {
    throw BuildError("nvcc failed: " + firstError(result));
  }
  built_.insert(build);
}

std::vector<std::string> Program::sanitizerCommand(Tool tool) const {
  if (tool == Tool::None) {
    return {};
  }
  std::vector<std::string> command{tools_.sanitizer, "--tool=" + toolName(tool),
                                   "--show-backtrace=device", "--print-limit=1000"};
  if (tool == Tool::Hazards) {
    command.emplace_back("--racecheck-report=hazard");
  } else if (tool == Tool::Initcheck) {
    if (!tools_.checksSharedInitialization) {
      throw std::runtime_error("compute-sanitizer " + tools_.sanitizerVersion +
                               " cannot see uninitialised shared memory; 2025.4 and later can");
    }
    command.emplace_back("--initcheck-address-space=shared");
  }
  return command;
}

ProcessResult Program::run(Tool tool, Build build) {
  std::vector<std::string> command = sanitizerCommand(tool);
  command.push_back(scratch_.file(executableName(build)));
  this->build(build);
  const GpuSlot slot;
  return execute(command, options_.timeLimit);
}

ProcessResult Program::execute(const std::vector<std::string> &command,
                               std::chrono::seconds limit) const {
  ProcessResult result = runProcess(command, scratch_.path(), limit);
  if (options_.verbose) {
    std::osyncstream log(std::cerr);
    log << "--- " << title_ << ':';
    for (const std::string &word : command) {
      log << ' ' << word;
    }
    log << '\n' << result.output;
  }
  return result;
}

} // namespace smemlint::confirm
