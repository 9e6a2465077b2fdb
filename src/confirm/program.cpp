#include "confirm/program.h"

#include "confirm/evidence.h"
#include "confirm/ptx/rewrite.h"
#include "confirm/text.h"

#include <algorithm>
#include <array>
#include <filesystem>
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

/// A NaN as a float or a half, so that it survives arithmetic.
constexpr std::string_view kPoison = "0x7fc57fe3";

bool isMonitor(Tool tool) { return tool != Tool::None && !isSanitizer(tool); }

std::string executableName(Build build) { return build == Build::Debug ? "debug" : "optimized"; }

/// Linked into every program, so that it ends even if this one is killed first.
std::string alarmSource(std::chrono::seconds limit) {
  return "#include <unistd.h>\nstatic const unsigned armed = alarm(" +
         std::to_string((limit + kAlarmMargin).count()) + ");\n";
}

std::string mainSource(const Source &source) {
  std::string text;
  if (source.block) {
    const auto [x, y, z] = source.block->index;
    text = "#define SMEMLINT_BLOCK " + std::to_string(x) + ", " + std::to_string(y) + ", " +
           std::to_string(z) + "\n#include \"smemlint_monitor.cuh\"\n";
  }
  return text + "#include \"source/" + source.name + "\"\n";
}

std::string_view monitorSource() {
  return
#include "monitor.inc"
      ;
}

std::vector<Stack> stacksOf(const std::vector<ptx::Places> &sites) {
  std::vector<Stack> stacks;
  for (const ptx::Places &places : sites) {
    Stack &stack = stacks.emplace_back();
    for (const auto &[path, line] : places) {
      stack.push_back({std::string(fileName(path)), line});
    }
  }
  return stacks;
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

bool isSanitizer(Tool tool) { return Tool::Memcheck <= tool && tool <= Tool::Initcheck; }

std::string nameOf(Tool tool) {
  constexpr std::array kNames{"native",          "memcheck",    "racecheck", "racecheck",
                              "synccheck",       "initcheck",   "monitor",   "poisoned memory",
                              "separate arrays", "fixed source"};
  return kNames.at(static_cast<size_t>(tool));
}

// nvcc pastes its arguments into shell commands. So it sees none of the user's paths, only links
// with fixed names.
Program::Program(const Source &source, const Toolchain &tools, const Options &options)
    : tools_(tools), options_(options), title_(source.folder + "/" + source.name),
      block_(source.block), flags_(source.flags) {
  scratch_.link("source", source.folder);
  writeFile(scratch_.file("smemlint_main.cu"), mainSource(source));
  writeFile(scratch_.file("smemlint_monitor.cuh"), monitorSource());
  writeFile(scratch_.file("smemlint_alarm.cpp"), alarmSource(options.timeLimit));
  for (size_t i = 0; i < source.includeFolders.size(); ++i) {
    const std::string name = "include" + std::to_string(i);
    scratch_.link(name, source.includeFolders[i]);
    flags_.push_back("-I" + name);
  }
  flags_.insert(flags_.end(), options.nvccFlags.begin(), options.nvccFlags.end());
}

std::vector<std::string> Program::compileCommand(Build build) const {
  const std::string &target = tools_.architecture;
  return {tools_.nvcc, "-w", "-gencode=arch=compute_" + target.substr(3) + ",code=" + target,
          build == Build::Debug ? "-G" : "-lineinfo"};
}

void Program::build(Build build) {
  if (built_.contains(build)) {
    return;
  }
  const std::string name = executableName(build);
  std::filesystem::create_directory(scratch_.file(name + "-parts"));
  std::vector<std::string> command = compileCommand(build);
  command.insert(command.end(), {"--keep", "--keep-dir=" + name + "-parts", "smemlint_main.cu",
                                 "smemlint_alarm.cpp", "-o", name});
  command.insert(command.end(), flags_.begin(), flags_.end());
  if (const ProcessResult result = execute(command, kBuildLimit); !result.succeeded()) {
    throw BuildError("nvcc failed: " + firstError(result));
  }
  built_.insert(build);
}

std::string Program::ptxFile(Build build) const {
  return scratch_.file(executableName(build) + "-parts/smemlint_main.ptx");
}

/// Only the optimised build has a lock's atomics and fences in one function.
bool Program::takesLock() {
  if (!takesLock_) {
    build(Build::Optimized);
    const std::string file = ptxFile(Build::Optimized);
    takesLock_ = std::filesystem::exists(file) && ptx::takesLock(ptx::parseModule(readFile(file)));
  }
  return *takesLock_;
}

Program::Module Program::rewrite(Tool tool, Build build, const std::string &name) const {
  const std::string original = ptxFile(build);
  if (!block_ || !std::filesystem::exists(original)) {
    throw Unavailable("nvcc left no PTX to rewrite");
  }
  ptx::Module code = ptx::parseModule(readFile(original));
  if (tool == Tool::Separated && !ptx::separateExternArrays(code, block_->dynamicBytes)) {
    throw Inapplicable();
  }
  Module module{scratch_.file(name + ".fatbin"), ptx::tensorRankOf(code)};
  std::vector<std::string> command = compileCommand(isMonitor(tool) ? Build::Optimized : build);
  if (isMonitor(tool)) {
    module.sites = stacksOf(ptx::instrument(code, [&](const ptx::Place &place) {
      const std::string path = std::filesystem::path(scratch_.path()) / place.path;
      return std::filesystem::is_regular_file(path) && returnsAt(readFile(path), place.line);
    }));
    // The calls must not cost a kernel its largest blocks.
    command.emplace_back("-maxrregcount=64");
  }
  // A kernel that stops itself leaves its log, which one that is killed does not.
  ptx::confine(code, *block_, std::chrono::milliseconds(options_.timeLimit) / 2);
  writeFile(scratch_.file(name + ".ptx"), ptx::print(code));
  command.insert(command.end(), {"-fatbin", name + ".ptx", "-o", name + ".fatbin"});
  if (const ProcessResult result = execute(command, kBuildLimit); !result.succeeded()) {
    throw Unavailable("nvcc refused the rewritten code: " + firstError(result));
  }
  return module;
}

const Program::Module &Program::prepare(Tool tool, Build build) {
  this->build(build);
  const char *variant = tool == Tool::Separated ? "-separated" : "-monitored";
  const std::string name = executableName(build) + (isMonitor(tool) ? variant : "-confined");
  if (!modules_.contains(name)) {
    try {
      modules_[name] = rewrite(tool, build, name);
    } catch (const Unavailable &) {
      if (isMonitor(tool)) {
        throw;
      }
    }
  }
  return modules_[name];
}

std::vector<std::string> Program::sanitizerCommand(Tool tool) const {
  if (!isSanitizer(tool)) {
    return {};
  }
  std::vector<std::string> command{tools_.sanitizer, "--tool=" + nameOf(tool),
                                   "--show-backtrace=device", "--print-limit=1000"};
  if (tool == Tool::Hazards) {
    command.emplace_back("--racecheck-report=hazard");
  } else if (tool == Tool::Initcheck) {
    if (!tools_.checksSharedInitialization) {
      throw Unavailable("compute-sanitizer " + tools_.sanitizerVersion +
                        " cannot see uninitialised shared memory; 2025.4 and later can");
    }
    command.emplace_back("--initcheck-address-space=shared");
  }
  return command;
}

Run Program::run(Tool tool, Build build) {
  if ((tool == Tool::Racecheck || tool == Tool::Hazards) && takesLock()) {
    throw Unavailable("racecheck cannot follow a lock");
  }
  std::vector<std::string> command = sanitizerCommand(tool);
  command.push_back(scratch_.file(executableName(build)));
  const Module &module = prepare(tool, build);
  std::vector<std::string> variables{"SMEMLINT_MODULE=" + module.file,
                                     "SMEMLINT_TENSOR_RANK=" + std::to_string(module.tensorRank)};
  if (isMonitor(tool)) {
    variables.push_back("SMEMLINT_POISON=" + std::string(tool == Tool::Zeroed ? "0" : kPoison));
  }
  const GpuSlot slot;
  return {execute(command, options_.timeLimit, variables), module.sites};
}

ProcessResult Program::execute(const std::vector<std::string> &command, std::chrono::seconds limit,
                               const std::vector<std::string> &variables) const {
  ProcessResult result = runProcess(command, scratch_.path(), limit, variables);
  if (options_.verbose) {
    std::osyncstream log(std::cerr);
    log << "--- " << title_ << ':';
    for (const auto &words : {variables, command}) {
      std::ranges::for_each(words, [&](const std::string &word) { log << ' ' << word; });
    }
    log << '\n' << result.output;
  }
  return result;
}

} // namespace smemlint::confirm
