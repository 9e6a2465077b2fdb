#pragma once

#include "host/interpreter/terms.h"
#include "smemlint/host/host_facts.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>

namespace smemlint::host {

/// A launch as the interpreter met it. The values of its arguments are TermIds too.
struct Sighting {
  const clang::Stmt *site = nullptr;
  std::vector<const clang::Stmt *> callers; ///< The innermost first.
  SourceLocation outerCaller;               ///< In another file, if any.
  std::vector<TermId> guards;
  std::array<TermId, 3> grid{};
  std::array<TermId, 3> block{};
  std::array<TermId, 3> cluster{};
  TermId dynamicBytes = kNothing;
  TermId optInBytes = kNothing;
  std::vector<Argument> arguments;
  bool reached = true;
  unsigned run = 0; ///< Counts the roots that were run.
};

/// What the interpreter has found so far.
struct Sightings {
  llvm::MapVector<Function *, std::vector<Sighting>> launches; ///< By kernel.
  std::vector<ExternalCall> externalCalls;
  /// The kernels whose limit on dynamic memory is set anywhere. Null stands for an unknown one.
  llvm::DenseSet<const Function *> optedIn;

  /// Keeps a bounded number for each kernel, preferring those with new blocks or sizes.
  void add(Function &kernel, Sighting sighting);
  void add(ExternalCall call);
};

/// The distinct launches of one kernel, each with only the expressions and guards that it needs.
std::vector<Launch> summarise(const std::vector<Sighting> &sightings, bool optedIn, Terms &terms,
                              const HostCode &code);

} // namespace smemlint::host
