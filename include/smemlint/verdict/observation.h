#pragma once

#include "smemlint/execute/events.h"
#include "smemlint/symbolic/launch.h"

namespace smemlint::verdict {

/// An event, and the run that showed it.
struct Observation {
  execute::Event event;
  symbolic::Scenario scenario;
  std::vector<execute::ArgumentValue> arguments;
  bool assumed = false; ///< It rests on a launch or an input that the code does not fix.
  std::vector<execute::LoadedValue> data;
};

} // namespace smemlint::verdict
