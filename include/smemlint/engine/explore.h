#pragma once

#include "smemlint/engine/events.h"
#include "smemlint/kernel/program.h"
#include "smemlint/launch/launch.h"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace smemlint::engine {

/// The value that one scalar of a kernel argument had in a run.
struct ArgumentValue {
  uint32_t parameter = 0;
  uint32_t offset = 0;
  uint32_t bytes = 0;
  uint64_t bits = 0; ///< A pointer is 0 if null, else 1.
};

/// An event, and the run that showed it.
struct Observation {
  Event event;
  launch::Scenario scenario;
  std::vector<ArgumentValue> arguments;
  bool assumed = false; ///< It rests on a launch or an input that the code does not fix.
};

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
Exploration explore(const kernel::Program &program, const std::vector<launch::Scenario> &scenarios,
                    const ExploreOptions &options = {});

} // namespace smemlint::engine
