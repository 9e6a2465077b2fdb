#pragma once

#include "smemlint/execute/events.h"
#include "smemlint/program/program.h"
#include "smemlint/symbolic/launch.h"
#include "smemlint/verdict/observation.h"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace smemlint::search {

using namespace execute;
using verdict::Observation;

struct Exploration {
  std::vector<Observation> observations;
  /// What could not be followed, as phrases for the user. Empty if the kernel is fully checked.
  std::vector<std::string> gaps;
};

/// What the instances of one template learn from each other.
class Lessons;
std::shared_ptr<Lessons> makeLessons();

struct ExploreOptions {
  bool warpAccesses = false;
  /// How many instances of this kernel's template are explored. They share some of the work.
  unsigned instances = 1;
  std::shared_ptr<Lessons> lessons = makeLessons(); ///< The same for all of them.
};

/// Runs a kernel under its scenarios and under varied inputs. Keeps the events that the code fixes
/// or that the plausible runs agree on, each once for a launch and a pair of instructions.
Exploration explore(const program::Program &program,
                    const std::vector<symbolic::Scenario> &scenarios,
                    const ExploreOptions &options = {});

} // namespace smemlint::search
