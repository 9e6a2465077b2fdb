#include "confirm/options.h"

#include "confirm/text.h"

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <thread>

namespace smemlint::confirm {
namespace {

constexpr unsigned long kMaxNumber = 86400;

unsigned positiveNumber(const std::string &option, const std::string &value) {
  const unsigned long number = leadingNumber(value);
  if (number == 0 || number > kMaxNumber || std::to_string(number) != value) {
    throw std::runtime_error(option + " needs a number from 1 to " + std::to_string(kMaxNumber) +
                             ", not '" + value + "'");
  }
  return number;
}

bool isArchitecture(std::string_view name) {
  return name.starts_with("sm_") && leadingNumber(name.substr(3)) != 0 &&
         name.find_first_not_of("0123456789af", 3) == std::string_view::npos;
}

void setOption(Options &options, const std::string &name, const std::optional<std::string> &given) {
  const auto value = [&]() -> const std::string & {
    if (!given || given->empty()) {
      throw std::runtime_error(name + " needs a value");
    }
    return *given;
  };
  if (name == "--format") {
    if (value() != "text" && value() != "json") {
      throw std::runtime_error("--format is text or json, not '" + value() + "'");
    }
    options.json = value() == "json";
  } else if (name == "--compile-only") {
    if (!isArchitecture(value())) {
      throw std::runtime_error(name + " needs an architecture like sm_90a, not '" + value() + "'");
    }
    options.compileOnlyFor = value();
  } else if (name == "--report") {
    options.reports.push_back(value());
  } else if (name == "--examples") {
    options.examples = value();
  } else if (name == "--nvcc") {
    options.nvcc = value();
  } else if (name == "--sanitizer") {
    options.sanitizer = value();
  } else if (name == "--timeout") {
    options.timeLimit = std::chrono::seconds(positiveNumber(name, value()));
  } else if (name == "-j") {
    options.jobs = positiveNumber(name, value());
  } else {
    throw std::runtime_error("unknown option '" + name + "'; see --help");
  }
}

void setOperands(Options &options, const std::vector<std::string> &operands) {
  if (!operands.empty() && operands.front() == "rules") {
    options.command = Options::Command::Rules;
    options.rules.assign(operands.begin() + 1, operands.end());
  } else if (operands.size() == 1) {
    options.folder = operands.front();
  } else {
    throw std::runtime_error("give one folder of reproducers, or 'rules'; see --help");
  }
  const bool judgesFindings = !options.folder.empty() && options.compileOnlyFor.empty();
  if (!options.reports.empty() && !judgesFindings) {
    throw std::runtime_error("--report goes with neither 'rules' nor --compile-only");
  }
}

} // namespace

Options parseOptions(const std::vector<std::string_view> &arguments) {
  Options options;
  options.jobs = std::max(1U, std::thread::hardware_concurrency());
  std::vector<std::string> operands;
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string word(*next++);
    if (word == "--") {
      options.nvccFlags.assign(next, arguments.end());
      break;
    }
    if (word == "--help" || word == "-h" || word == "--version") {
      options.command = word == "--version" ? Options::Command::Version : Options::Command::Help;
      return options;
    }
    if (!word.starts_with('-')) {
      operands.push_back(word);
    } else if (word == "--verbose") {
      options.verbose = true;
    } else if (const size_t equals = word.find('='); equals != std::string::npos) {
      setOption(options, word.substr(0, equals), word.substr(equals + 1));
    } else if (word.starts_with("-j") && word != "-j") {
      setOption(options, "-j", word.substr(2));
    } else if (next == arguments.end()) {
      setOption(options, word, std::nullopt);
    } else {
      setOption(options, word, std::string(*next++));
    }
  }
  setOperands(options, operands);
  return options;
}

std::string_view usage() {
  return R"(Shows smemlint's findings and rules on a GPU.

usage: smemlint-confirm [options] DIR [-- NVCC FLAGS]    run what `smemlint --emit-repro DIR` wrote
       smemlint-confirm [options] rules [RULE...]        run each rule's bad.cu and good.cu

  --format=text|json    how to print the verdicts
  --report FILE         write the verdicts into this JSON or SARIF report; may be repeated
  --timeout SECONDS     the limit for each run on the GPU (default 60)
  -j N                  programs to work on at once (default: all cores)
  --nvcc PATH           default: on PATH, then under $CUDA_HOME, $CUDA_PATH, /usr/local/cuda
  --sanitizer PATH      compute-sanitizer; looked for like nvcc
  --examples DIR        the rules' folders (default: those that came with this program)
  --compile-only ARCH   build for ARCH, such as sm_90a, and run nothing; needs no GPU
  --verbose             copy each command and its output to standard error
  --version

Exit status for DIR: 0 nothing was confirmed, 1 a finding was, 2 something could not run.
For rules: 0 all were confirmed, 1 one was not, 2 something could not run.
)";
}

} // namespace smemlint::confirm
