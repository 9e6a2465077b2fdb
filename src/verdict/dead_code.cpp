#include "verdict/dead_code.h"

#include "smemlint/program/targets.h"
#include "smemlint/symbolic/expressions.h"

namespace smemlint::verdict {
namespace {

constexpr uint64_t kResources = 300'000;

symbolic::Scenario anyScenario() {
  symbolic::Launch launch;
  for (size_t axis = 0; axis < launch.block.size(); ++axis) {
    launch.block[axis] = addUnknown(launch, {.min = 1, .max = program::kMostThreads});
    launch.grid[axis] = addUnknown(launch, {.min = 1});
  }
  launch.dynamicBytes = addUnknown(launch, {});
  std::vector<int64_t> values(launch.unknowns.size(), 1);
  return {.launch = std::make_shared<const symbolic::Launch>(std::move(launch)),
          .values = std::move(values)};
}

} // namespace

bool DeadCode::holds(uint32_t block) {
  if (!prover_) {
    const unsigned effort = runner_.options.effort;
    prover_.emplace(runner_.graph, runner_.slice(program::Detail::Addresses), anyScenario(),
                    prove::Prover::Options{.effort = effort, .budget = kResources * effort});
  }
  return prover_->reach(block).impossible;
}

} // namespace smemlint::verdict
