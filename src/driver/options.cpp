#include "driver/options.h"

#include <llvm/ADT/StringExtras.h>

namespace smemlint::driver {
namespace {

constexpr uint64_t kMaxThreadsPerBlock = 1024;

void store(bool &field, const std::string &) { field = true; }
void store(std::string &field, const std::string &value) { field = value; }
void store(std::vector<std::string> &field, const std::string &value) { field.push_back(value); }

/// Turns a switch on, sets a string or adds to a list. `Members` lead from Options to the field.
template <auto... Members> const char *set(Options &options, const std::string &value) {
  store((options.*....*Members), value);
  return nullptr;
}

template <auto... Members> const char *setNumber(Options &options, const std::string &value) {
  return llvm::to_integer(value, (options.*....*Members), 10) ? nullptr : "a whole number";
}

template <Options::Action Chosen> const char *choose(Options &options, const std::string &value) {
  options.action = Chosen;
  options.subject = value;
  return nullptr;
}

const char *setBlock(Options &options, const std::string &value) {
  const char *expected = "X[,Y[,Z]], with 1 to 1024 threads in all";
  std::vector<uint32_t> extents;
  for (const llvm::StringRef part : llvm::split(value, ',')) {
    uint16_t extent = 0;
    if (!llvm::to_integer(part.trim(), extent, 10) || extent == 0 || extents.size() == 3) {
      return expected;
    }
    extents.push_back(extent);
  }
  extents.resize(3, 1);
  options.block = Dim3{extents[0], extents[1], extents[2]};
  return options.block->volume() <= kMaxThreadsPerBlock ? nullptr : expected;
}

const char *setShard(Options &options, const std::string &value) {
  const auto [number, count] = llvm::StringRef(value).split('/');
  Options::Shard &shard = options.shard;
  const bool valid = llvm::to_integer(number, shard.number, 10) &&
                     llvm::to_integer(count, shard.count, 10) && shard.number >= 1 &&
                     shard.number <= shard.count;
  return valid ? nullptr : "I/N, with I from 1 to N";
}

using Action = Options::Action;
using Inputs = frontend::InputOptions;

// clang-format off
constexpr Option kOptions[] = {
    {nullptr, 'p', "DIR", "take compile commands from DIR/compile_commands.json",
     set<&Options::inputs, &Inputs::buildDirectory>},
    {"arch", 0, "ARCH", "analyse for this architecture, such as sm_80; may be repeated",
     set<&Options::inputs, &Inputs::architectures>},
    {"cuda-path", 0, "DIR", "use this CUDA toolkit",
     set<&Options::cudaPath>},
    {"checks", 0, "LIST", "turn rules on and off with globs, such as '-*,shared-race'",
     set<&Options::checks>},
    {"kernel", 0, "GLOB", "analyse only the kernels that match; may be repeated",
     set<&Options::kernelGlobs>},
    {"block", 0, "X[,Y[,Z]]", "block shape for kernels whose launch does not fix one",
     setBlock},
    {"instantiate", 0, "NAME", "check a template instance, such as 'k<float, 128>'; may be repeated",
     set<&Options::instantiations>},
    {"show-launches", 0, nullptr, "print each kernel's launches and the scenarios tried",
     set<&Options::showLaunches>},
    {"effort", 0, "normal|deep", "deep multiplies every budget of runs and proofs (default: normal)",
     set<&Options::effort>},

    {"format", 0, "text|json|sarif|html|github|gitlab", "form of the report (default: text)",
     set<&Options::format>},
    {"output", 'o', "FILE", "write the report to FILE",
     set<&Options::output>},
    {"color", 0, "auto|always|never", "colour in text reports (default: on a terminal)",
     set<&Options::colour>},
    {"source-root", 0, "DIR", "write paths for CI relative to DIR (default: the working directory)",
     set<&Options::sourceRoot>},
    {"fail-on", 0, "error|warning|never", "the least severity that fails the run (default: warning)",
     set<&Options::failOn>},
    {"allow-empty", 0, nullptr, "do not fail because the files leave no kernel to analyse",
     set<&Options::allowEmpty>},
    {"allow-skipped", 0, nullptr, "do not fail because some kernels were skipped",
     set<&Options::allowSkipped>},
    {"fail-on-partial", 0, nullptr, "count partly checked kernels as skipped",
     set<&Options::failOnPartial>},
    {"require-proof", 0, nullptr, "count kernels that are not proved as skipped",
     set<&Options::requireProof>},
    {"emit-repro", 0, "DIR", "write a program for each finding, for smemlint-confirm to run",
     set<&Options::reproFolder>},
    {"repro-launches", 0, nullptr, "with --emit-repro, also write one for every launch",
     set<&Options::reproLaunches>},

    {"config", 0, "FILE", "use FILE in place of the nearest .smemlint.yaml",
     set<&Options::config>},
    {"baseline", 0, "FILE", "report only what FILE does not list",
     set<&Options::baseline>},
    {"write-baseline", 0, "FILE", "accept the present findings and skipped kernels into FILE",
     set<&Options::writeBaseline>},
    {"diff", 0, "REV", "report only what came after a git revision",
     set<&Options::diff>},
    {"changed", 0, nullptr, "the files have changed: check whatever here includes them",
     set<&Options::changed>},
    {"unused-nolint", 0, nullptr, "also report NOLINT comments that hide nothing",
     set<&Options::unusedNolint>},
    {"fix", 0, nullptr, "make the repairs that pass a second analysis",
     set<&Options::fix>},
    {"shard", 0, "I/N", "analyse only part I of N of the files",
     setShard},
    {"merge", 0, nullptr, "join the JSON reports that are given as the files",
     set<&Options::merge>},
    {"lsp", 0, nullptr, "run as a language server",
     choose<Action::Serve>},
    {"stdio", 0, nullptr, "the same as --lsp, as editors spell it",
     choose<Action::Serve>},
    {"clientProcessId", 0, "PID", "accepted from editors; the server ends with its input",
     [](Options &, const std::string &) -> const char * { return nullptr; }},

    {"jobs", 'j', "N", "analyse N files at once (default: all cores)",
     setNumber<&Options::run, &RunOptions::parallelism>},
    {"no-cache", 0, nullptr, "reuse no earlier results",
     set<&Options::noCache>},
    {"time-limit", 0, "SECONDS", "processor time for one file (default: 600; 0 for no limit)",
     setNumber<&Options::run, &RunOptions::timeLimitSeconds>},
    {"memory-limit", 0, "MIB", "memory for one file (default: 8192; 0 for no limit)",
     setNumber<&Options::run, &RunOptions::memoryLimitMiB>},

    {"list-checks", 0, nullptr, "list the rules",
     choose<Action::ListChecks>},
    {"explain", 0, "RULE", "print a rule's page",
     choose<Action::Explain>},
    {"generate", 0, "man|bash|zsh|fish", "print the manual page or a shell's completion script",
     choose<Action::Generate>},
    {"version", 0, nullptr, "print the version",
     choose<Action::Version>},
    {"help", 'h', nullptr, "print this help",
     choose<Action::Help>},
};
// clang-format on

} // namespace

llvm::ArrayRef<Option> optionTable() { return kOptions; }

} // namespace smemlint::driver
