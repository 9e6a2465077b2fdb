#pragma once

#include "confirm/options.h"
#include "confirm/process.h"
#include "confirm/scratch_folder.h"
#include "confirm/toolchain.h"

#include <cstdint>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace smemlint::confirm {

/// Racecheck sums hazards up by their innermost lines. Hazards lists each with its call stacks,
/// which is far slower.
enum class Tool : uint8_t { None, Memcheck, Racecheck, Hazards, Synccheck, Initcheck };

/// Debug keeps every access on its own line, where the optimiser moves, merges and drops them.
enum class Build : uint8_t { Optimized, Debug };

/// Such as `racecheck` or `memcheck, -G`.
std::string describe(Tool tool, Build build);

struct Source {
  std::string folder;
  std::string name;
  std::vector<std::string> includeFolders;
  std::vector<std::string> flags;
};

/// nvcc refused a program. The message holds its first error.
struct BuildError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A CUDA program, built when first needed.
class Program {
public:
  Program(const Source &source, const Toolchain &tools, const Options &options);

  void build(Build build);
  ProcessResult run(Tool tool, Build build);

private:
  [[nodiscard]] std::vector<std::string> sanitizerCommand(Tool tool) const;
  [[nodiscard]] ProcessResult execute(const std::vector<std::string> &command,
                                      std::chrono::seconds limit) const;

  const Toolchain &tools_;
  const Options &options_;
  std::string title_;
  ScratchFolder scratch_;
  std::vector<std::string> flags_;
  std::set<Build> built_;
};

} // namespace smemlint::confirm
