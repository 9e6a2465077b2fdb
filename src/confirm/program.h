#pragma once

#include "confirm/options.h"
#include "confirm/process.h"
#include "confirm/scratch_folder.h"
#include "confirm/symptoms.h"
#include "confirm/toolchain.h"
#include "confirm/witness_block.h"

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace smemlint::confirm {

enum class Tool : uint8_t {
  None,
  Memcheck,
  Racecheck, ///< Sums hazards up by their innermost lines.
  Hazards,   ///< Lists each with its call stacks, which is far slower.
  Synccheck,
  Initcheck,
  Monitor,   ///< Ours, in monitor.cuh. Shared memory starts out poisoned.
  Zeroed,    ///< The monitor, with zeros for poison.
  Separated, ///< The monitor, with memory of its own for each extern array.
  Fixed,     ///< The monitor, on the source with the finding's fix.
};

/// Debug keeps every access on its own line, where the optimiser moves, merges and drops them.
enum class Build : uint8_t { Optimized, Debug };

bool isSanitizer(Tool tool);
std::string nameOf(Tool tool);

struct Source {
  std::string folder;
  std::string name;
  std::vector<std::string> includeFolders;
  std::vector<std::string> flags;
  /// Set for a reproducer that can be confined to it, and monitored.
  std::optional<WitnessBlock> block;
};

/// nvcc refused a program. The message holds its first error.
struct BuildError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// One tool cannot be used on this program. Others may.
struct Unavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The program has nothing for a tool to look at.
struct Inapplicable : std::exception {};

struct Run {
  ProcessResult process;
  std::vector<Stack> sites; ///< What the monitor's numbers stand for.
};

/// A CUDA program, built when first needed.
class Program {
public:
  /// Device code that takes the place of the program's own.
  struct Module {
    std::string file;
    unsigned tensorRank = 0;
    std::vector<Stack> sites;
  };

  Program(const Source &source, const Toolchain &tools, const Options &options);

  void build(Build build);
  /// Builds all that a run needs. The module has no file if the program runs as it is.
  const Module &prepare(Tool tool, Build build);
  /// Throws Unavailable, or Inapplicable.
  Run run(Tool tool, Build build);

private:
  [[nodiscard]] std::vector<std::string> compileCommand(Build build) const;
  [[nodiscard]] std::string ptxFile(Build build) const;
  bool takesLock();
  [[nodiscard]] Module rewrite(Tool tool, Build build, const std::string &name) const;
  [[nodiscard]] std::vector<std::string> sanitizerCommand(Tool tool) const;
  [[nodiscard]] ProcessResult execute(const std::vector<std::string> &command,
                                      std::chrono::seconds limit,
                                      const std::vector<std::string> &variables = {}) const;

  const Toolchain &tools_;
  const Options &options_;
  std::string title_;
  std::optional<WitnessBlock> block_;
  ScratchFolder scratch_;
  std::vector<std::string> flags_;
  std::set<Build> built_;
  std::optional<bool> takesLock_;
  std::map<std::string, Module> modules_;
};

} // namespace smemlint::confirm
