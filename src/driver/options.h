#pragma once

#include "smemlint/analysis/analysis.h"
#include "smemlint/frontend/inputs.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <optional>
#include <string>
#include <vector>

namespace smemlint::driver {

using namespace analysis;

/// What the command line asks for.
struct Options {
  enum class Action : uint8_t { Lint, Serve, Help, Version, ListChecks, Explain, Generate };
  Action action = Action::Lint;
  std::string subject; ///< The rule to explain, or the file to generate.

  frontend::InputOptions inputs;
  std::string cudaPath;
  std::vector<std::string> checks;
  std::optional<Dim3> block;
  std::vector<std::string> instantiations;
  std::vector<std::string> kernelGlobs;
  bool showLaunches = false;
  std::string effort = "normal";
  bool proofs = true; ///< Unset for an editor's quick first pass.

  std::string format = "text";
  std::string colour = "auto";
  std::string sourceRoot;
  std::string output;
  std::string failOn = "warning";
  bool allowEmpty = false;
  bool allowSkipped = false;
  bool failOnPartial = false;
  bool requireProof = false;
  std::string reproFolder;
  bool reproLaunches = false;

  struct Shard {
    unsigned number = 1;
    unsigned count = 1;
  };
  std::string config;
  std::string baseline;
  std::string writeBaseline;
  std::string diff;
  Shard shard;
  bool changed = false;
  bool merge = false;
  bool fix = false;
  bool unusedNolint = false;

  RunOptions run;
  bool noCache = false;
};

struct Option {
  /// Stores the value. Returns what a valid one looks like if this is none, else nullptr.
  using Apply = const char *(*)(Options & options, const std::string &value);

  const char *name;  ///< Without its dashes; null if there is only a letter.
  char letter;       ///< 0 for none.
  const char *value; ///< Such as `FILE`, or `a|b` for exactly those words; null for a switch.
  const char *help;
  Apply apply;
};

/// Every option. `--help`, the manual page and shell completion are made from this.
llvm::ArrayRef<Option> optionTable();

/// An error is one line for the user.
llvm::Expected<Options> parseCommandLine(int argc, char **argv);

} // namespace smemlint::driver
