#pragma once

#include "smemlint/execute/events.h"
#include "smemlint/symbolic/condition.h"
#include "smemlint/symbolic/scenario.h"

#include <span>

namespace smemlint::verdict {

struct NeededValue {
  symbolic::Input input;
  int64_t value = 0;
  bool pointer = false;
};

/// `n = 96, bias is null`; of many, only the first few.
std::string spell(std::span<const NeededValue> values);

/// The test in host code that lets the needed value through.
struct Admission {
  SourceLocation location;
  std::string name;
  int64_t bound = 0;
  bool upper = true;
};

/// An event, the run that showed it, and what it takes.
struct Observation {
  execute::Event event;
  symbolic::Scenario scenario;
  std::vector<execute::ArgumentValue> arguments;
  bool assumed = false; ///< It rests on a launch or an input that the code does not fix.
  std::vector<execute::LoadedValue> data;
  /// Nothing shows that the program means to take this input, so it is at most a note.
  bool unmeant = false;
  std::vector<NeededValue> needs;
  std::optional<symbolic::Condition> condition; ///< The fault does not show where this holds.
  std::optional<Admission> admission;
};

} // namespace smemlint::verdict
