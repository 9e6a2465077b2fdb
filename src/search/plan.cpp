#include "smemlint/search/plan.h"

#include "smemlint/symbolic/expressions.h"

#include <algorithm>

namespace smemlint::search {

using namespace symbolic;

namespace {

/// Ever smaller ones, and those at which a test of the unknown changes its answer.
std::vector<int64_t> otherValuesOf(const Launch &launch, uint32_t unknown, int64_t present) {
  std::vector<int64_t> values;
  for (int64_t value = present / 2; value > 0; value /= 2) {
    values.push_back(value);
  }
  for (const Expr &test : launch.expressions) {
    for (size_t side = 0;
         side < 2 && test.kind == Expr::Kind::Apply && program::isIntegerComparison(test.op);
         ++side) {
      const Expr &subject = launch.expressions[test.operands[side]];
      const Expr &bound = launch.expressions[test.operands[1 - side]];
      if (subject.kind == Expr::Kind::Unknown && subject.value == unknown &&
          bound.kind == Expr::Kind::Constant && bound.value < INT32_MAX) {
        values.insert(values.end(), {bound.value, bound.value + 1});
      }
    }
  }
  return values;
}

} // namespace

bool reevaluate(Scenario &scenario, uint32_t mostThreads) {
  const Launch &launch = *scenario.launch;
  const std::vector<int64_t> results = evaluateAll(launch, scenario.values);
  if (std::ranges::any_of(launch.guards, [&](ExprId guard) { return results[guard] == 0; })) {
    return false;
  }
  static constexpr std::array kAxes{&Dim3::x, &Dim3::y, &Dim3::z};
  for (size_t axis = 0; axis < kAxes.size(); ++axis) {
    const auto member = kAxes[axis];
    if (!scenario.blockInferred && launch.block[axis] != kNoExpr) {
      const int64_t threads = results[launch.block[axis]];
      if (threads < 1 || threads > mostThreads) {
        return false;
      }
      scenario.block.*member = threads;
    }
    if (launch.grid[axis] != kNoExpr) {
      const int64_t blocks = results[launch.grid[axis]];
      const int64_t cluster = scenario.cluster.*member;
      if (blocks < 1 || blocks > INT32_MAX) {
        return false;
      }
      scenario.grid.*member = (blocks + cluster - 1) / cluster * cluster;
      scenario.blockIndex.*member =
          std::min<uint32_t>(scenario.blockIndex.*member, scenario.grid.*member - cluster);
    }
  }
  if (scenario.dynamicBytes && launch.dynamicBytes != kNoExpr) {
    if (results[launch.dynamicBytes] < 0) {
      return false;
    }
    scenario.dynamicBytes = results[launch.dynamicBytes];
  }
  scenario.optInBytes = optInOf(launch, results);
  return scenario.block.volume() <= mostThreads;
}

int64_t valueOf(const Plan &plan, const Input &input) {
  switch (input.kind) {
  case Input::Kind::HostUnknown:
    return plan.scenario.values[input.slot.first];
  case Input::Kind::DataScale:
    return static_cast<int64_t>(plan.dataScale.value_or(plan.argumentScale()));
  case Input::Kind::Argument:
    break;
  }
  const auto given = plan.given.arguments.find(input.slot);
  return given != plan.given.arguments.end()
             ? static_cast<int64_t>(given->second)
             : std::min(static_cast<int64_t>(plan.argumentScale()), input.max);
}

std::optional<Plan> withValue(const Plan &plan, const Input &input, int64_t value,
                              uint32_t mostThreads) {
  if (value < input.min || value > input.max) {
    return std::nullopt;
  }
  Plan next = plan;
  // What was chosen by the size of the block stays as it was.
  next.scale = plan.argumentScale();
  if (input.kind == Input::Kind::Argument) {
    next.given.arguments[input.slot] = value;
  } else if (input.kind == Input::Kind::DataScale) {
    next.dataScale = value;
  } else {
    next.scenario.values[input.slot.first] = value;
    if (!reevaluate(next.scenario, mostThreads)) {
      return std::nullopt;
    }
  }
  return next;
}

std::optional<Plan> onLargestDevice(const Plan &plan, uint32_t mostThreads) {
  const std::vector<Unknown> &unknowns = plan.scenario.launch->unknowns;
  Plan largest = plan;
  for (uint32_t index = 0; index < unknowns.size(); ++index) {
    const Unknown &unknown = unknowns[index];
    const std::optional<Plan> next =
        unknown.origin == Unknown::Origin::Device
            ? withValue(largest, {Input::Kind::HostUnknown, {index, 0}, unknown.min, unknown.max},
                        unknown.max, mostThreads)
            : std::nullopt;
    if (next && next->scenario.block == plan.scenario.block &&
        next->scenario.grid.volume() > largest.scenario.grid.volume()) {
      largest = *next;
    }
  }
  return largest.scenario.grid != plan.scenario.grid ? std::optional(largest) : std::nullopt;
}

std::optional<Plan> withFewerBlocks(const Plan &plan, uint32_t mostThreads) {
  constexpr uint64_t kTimesFewer = 16;
  const Launch &launch = *plan.scenario.launch;
  const std::vector<bool> feedsGrid = unknownsOf(launch, launch.grid);
  std::vector<ExprId> numbers;
  numbers.reserve(launch.arguments.size());
  for (const Argument &argument : launch.arguments) {
    numbers.push_back(argument.pointer ? kNoExpr : argument.value);
  }
  const std::vector<bool> isWork = unknownsOf(launch, numbers);
  const uint64_t enough = std::max<uint64_t>(plan.scenario.grid.volume() / kTimesFewer, 1);
  Plan fewer = plan;
  // Twice, as one value may count only after another has changed.
  for (size_t turn = 0; turn < 2 * isWork.size(); ++turn) {
    const auto index = static_cast<uint32_t>(turn % isWork.size());
    if (!feedsGrid[index] || isWork[index]) {
      continue;
    }
    const Unknown &unknown = launch.unknowns[index];
    const Input input{Input::Kind::HostUnknown, {index, 0}, unknown.min, unknown.max};
    for (const int64_t value : otherValuesOf(launch, index, valueOf(fewer, input))) {
      const uint64_t blocks = fewer.scenario.grid.volume();
      const std::optional<Plan> next =
          blocks > enough ? withValue(fewer, input, value, mostThreads) : std::nullopt;
      // A smaller factor is kept though it gains nothing: a product may be capped.
      const uint64_t most = value < valueOf(fewer, input) ? blocks : blocks - 1;
      if (next && next->scenario.grid.volume() <= most &&
          next->scenario.block == plan.scenario.block &&
          next->scenario.dynamicBytes == plan.scenario.dynamicBytes) {
        fewer = *next;
      }
    }
  }
  return fewer.scenario.grid != plan.scenario.grid ? std::optional(fewer) : std::nullopt;
}

} // namespace smemlint::search
