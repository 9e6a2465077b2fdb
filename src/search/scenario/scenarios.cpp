#include "smemlint/search/scenarios.h"

#include "search/scenario/boxes.h"
#include "search/scenario/guard_solver.h"
#include "search/scenario/value_search.h"
#include "smemlint/symbolic/expressions.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace smemlint::search {

using namespace symbolic;
namespace {

constexpr size_t kScenariosPerKernel = 8;
constexpr unsigned kSolverCallsPerKernel = 8;
constexpr size_t kNamedValues = 4;

bool isBareUnknown(const Launch &launch, ExprId id) {
  return id != kNoExpr && launch.expressions[id].kind == Expr::Kind::Unknown;
}

/// Whether the dynamic size is a guess: it comes from an unknown that the kernel cannot see.
bool hasOpaqueBytes(const Launch &launch, std::span<const int64_t> results = {}) {
  std::vector<ExprId> others = argumentValues(launch);
  others.insert(others.end(), launch.block.begin(), launch.block.end());
  others.insert(others.end(), launch.grid.begin(), launch.grid.end());
  std::vector<bool> unseen = unknownsOf(launch, others);
  unseen.flip();
  return launch.dynamicBytes == kNoExpr ||
         overlap(unseen, unknownsInUse(launch, {&launch.dynamicBytes, 1}, results, false));
}

/// Whether the block has a free extent that is tied to neither the arguments nor the dynamic size.
bool hasOpaqueBlock(const Launch &launch) {
  std::vector<ExprId> others = argumentValues(launch);
  others.push_back(launch.dynamicBytes);
  const std::vector<bool> tied = unknownsOf(launch, others);
  // A number of threads is an input like any other, but a whole shape has to be guessed.
  if (launch.location.line != 0 && isConstant(launch, std::span(launch.block).subspan(1))) {
    return false;
  }
  return std::ranges::any_of(launch.block, [&](ExprId extent) {
    return isBareUnknown(launch, extent) && !tied[launch.expressions[extent].value];
  });
}

std::vector<uint32_t> findOpaqueSides(const Launch &launch) {
  const auto isOne = [&](ExprId extent) {
    return launch.expressions[extent].kind == Expr::Kind::Constant &&
           launch.expressions[extent].value == 1;
  };
  std::vector<uint32_t> sides;
  for (const ExprId extent : launch.block) {
    const auto index = static_cast<uint32_t>(launch.expressions[extent].value);
    if (std::ranges::count_if(launch.block, isOne) < 2 && isBareUnknown(launch, extent) &&
        launch.unknowns[index].origin == Unknown::Origin::Opaque &&
        std::ranges::count(sides, index) == 0) {
      sides.push_back(index);
    }
  }
  return sides;
}

void overrideArguments(Launch &launch, const program::Program &program,
                       const Overrides &overrides) {
  for (uint32_t parameter = 0; parameter < program.parameterCount; ++parameter) {
    const program::Object &object = program.objects[parameter];
    const auto given = overrides.arguments.find(object.name);
    if (given == overrides.arguments.end() || object.bytes > sizeof(int64_t)) {
      continue;
    }
    const ExprId value = addConstant(launch, given->second);
    const auto listed = std::ranges::find(launch.arguments, parameter, &Argument::parameter);
    if (listed == launch.arguments.end()) {
      launch.arguments.push_back({parameter, 0, static_cast<uint32_t>(object.bytes), value});
    } else if (!isConstant(launch, {&listed->value, 1})) {
      launch.guards.push_back(launch.expressions.size());
      launch.expressions.push_back(
          {Expr::Kind::Apply, program::Op::Eq, 0, {listed->value, value, kNoExpr}});
    }
  }
}

/// The executor and the prover read a device variable as they read a parameter.
void listVariables(Launch &launch, const program::Program &program) {
  for (const Variable &variable : launch.variables) {
    const auto object =
        std::ranges::find(program.objects, variable.symbol, &program::Object::symbol);
    if (object != program.objects.end()) {
      launch.arguments.push_back({static_cast<uint32_t>(object - program.objects.begin()),
                                  variable.offset, variable.bytes, variable.value,
                                  variable.pointer});
    }
  }
}

Dim3 shapeOf(const std::array<ExprId, 3> &extents, const std::vector<int64_t> &results) {
  const auto at = [&](unsigned axis) {
    const int64_t extent = extents[axis] == kNoExpr ? 1 : results[extents[axis]];
    return static_cast<uint32_t>(std::clamp<int64_t>(extent, 1, INT32_MAX));
  };
  return {at(0), at(1), at(2)};
}

/// The unknowns that matter most: those of the block and the bytes, or else of the arguments.
std::vector<uint32_t> findKeyUnknowns(const Scenario &scenario, std::span<const int64_t> results) {
  const Launch &launch = *scenario.launch;
  std::vector<ExprId> roots{scenario.dynamicBytes ? launch.dynamicBytes : kNoExpr};
  if (!scenario.blockInferred) {
    roots.insert(roots.end(), launch.block.begin(), launch.block.end());
  }
  if (!scenario.blockInferred && isConstant(launch, roots)) {
    roots = argumentValues(launch);
  }
  std::vector<bool> used = unknownsInUse(launch, roots, results, false);
  if (!overlap(used, used)) {
    used = unknownsInUse(launch, roots, results, true);
  }
  std::vector<uint32_t> unknowns;
  for (uint32_t index = 0; index < used.size() && unknowns.size() < kNamedValues; ++index) {
    if (used[index]) {
      unknowns.push_back(index);
    }
  }
  return unknowns;
}

/// Drops the guards that involve anything which the kernel does not see. Returns whether any does.
bool keepDirectGuards(Launch &launch) {
  std::vector<bool> unseen = unknownsOf(launch, visibleValues(launch));
  unseen.flip();
  return std::erase_if(launch.guards, [&](ExprId guard) {
           return overlap(unseen, unknownsOf(launch, {&guard, 1}));
         }) != 0;
}

class Chooser {
public:
  Chooser(const program::Program &program, const Overrides &overrides)
      : program_(program), overrides_(overrides), shapes_(program) {}

  std::vector<Limit> limits;

  /// Empty if no values make the launch happen.
  std::vector<Scenario> forLaunch(Launch given) {
    const std::shared_ptr<const Launch> launch = complete(std::move(given));
    ValueSearch search(*launch, shapes_);
    std::vector<Goal> goals = goalsFor(*launch);
    if (search.hasCappedGrid()) {
      goals.insert(goals.begin() + 1,
                   {Goal::Sizes::BeyondGrid, goals[0].block, goals[0].insistent});
    }
    const std::optional<std::vector<int64_t>> first = findFirst(*launch, search, goals.front());
    if (!first) {
      return {};
    }
    std::vector<Scenario> scenarios{build(launch, *first, goals.front())};
    for (const uint32_t side : scenarios.front().guessedSides) {
      search.fix(side, (*first)[side]);
    }
    for (const Goal &goal : std::span(goals).subspan(1)) {
      std::vector<int64_t> values = search.find(goal);
      if (!search.valid()) {
        values = search.find(goal, *first);
      }
      Scenario scenario = build(launch, values, goal);
      const Dim3 usual = scenarios.front().block;
      const bool degenerate =
          scenario.block.volume() < std::min<uint64_t>(kWarpSize, usual.volume());
      if (goal.sizes == Goal::Sizes::Ragged && (degenerate || !search.valid())) {
        scenario = build(launch, *first, goal);
      } else if (degenerate || !search.valid()) {
        continue;
      }
      if (addsSomething(scenario, goal, scenarios)) {
        scenarios.push_back(std::move(scenario));
      }
    }
    return scenarios;
  }

private:
  /// Applies the overrides, and stands unknowns in for what the launch leaves out.
  std::shared_ptr<const Launch> complete(Launch launch) const {
    static constexpr std::array kAxes{".x", ".y", ".z"};
    for (unsigned axis = 0; axis < kAxes.size(); ++axis) {
      if (launch.block[axis] == kNoExpr) {
        launch.block[axis] =
            addUnknown(launch, {std::string("blockDim") + kAxes[axis], 1, program::kMostThreads});
      }
      if (launch.grid[axis] == kNoExpr) {
        launch.grid[axis] =
            shapes_.readsBlockIndex(axis)
                ? addUnknown(launch, {std::string("gridDim") + kAxes[axis], 1, INT32_MAX})
                : addConstant(launch, 1);
      }
    }
    if (overrides_.dynamicBytes && hasOpaqueBytes(launch)) {
      launch.dynamicBytes = addConstant(launch, static_cast<int64_t>(*overrides_.dynamicBytes));
    }
    if (launch.dynamicBytes == kNoExpr) {
      const bool isUsed = std::ranges::any_of(program_.objects, &program::Object::dynamic);
      launch.dynamicBytes =
          isUsed ? addUnknown(launch, {"dynamic bytes", 0, INT32_MAX, Unknown::Origin::Opaque})
                 : addConstant(launch, 0);
    }
    if (overrides_.block && launch.location.line == 0 && !isConstant(launch, launch.block)) {
      const Dim3 block = *overrides_.block;
      launch.block = {addConstant(launch, block.x), addConstant(launch, block.y),
                      addConstant(launch, block.z)};
      launch.stated = true;
    }
    overrideArguments(launch, program_, overrides_);
    addStatedBoxes(program_, overrides_, launch);
    listVariables(launch, program_);
    return std::make_shared<const Launch>(std::move(launch));
  }

  std::vector<Goal> goalsFor(const Launch &launch) {
    using enum Goal::Sizes;
    const bool fixedBlock = isConstant(launch, launch.block);
    const bool insistent = !fixedBlock && overrides_.block.has_value();
    const Dim3 block = fixedBlock ? Dim3{} : insistent ? *overrides_.block : shapes_.plausible()[0];
    std::vector<Goal> goals{{Generic, block, insistent}, {Ragged, block, insistent}};
    const bool bytesVary =
        !hasOpaqueBytes(launch) && !isConstant(launch, {&launch.dynamicBytes, 1});
    if (fixedBlock || insistent) {
      if (bytesVary) {
        goals.push_back({Small, block, insistent});
      }
    } else if (hasOpaqueBlock(launch)) {
      goals.push_back({Generic, shapes_.plausible().back()});
    } else {
      goals.push_back({Small, {kWarpSize}});
      if (!isBareUnknown(launch, launch.block[0]) || launch.location.line != 0) {
        goals.push_back({Generic, {shapes_.maxThreads()}});
      }
    }
    return goals;
  }

  std::optional<std::vector<int64_t>> findFirst(const Launch &launch, ValueSearch &search,
                                                const Goal &goal) {
    std::vector<int64_t> values = search.find(goal);
    bool impossible = launch.unknowns.empty();
    if (!search.valid() && !launch.unknowns.empty() && solverCalls_++ < kSolverCallsPerKernel) {
      const GuardSolution solved = solveGuards(launch, shapes_.maxThreads());
      impossible = solved.impossible;
      if (solved.values) {
        values = search.find(goal, *solved.values);
      } else if (!impossible) {
        solverCalls_ = kSolverCallsPerKernel; // The other launches' guards are seldom easier.
      }
    }
    if (!search.valid() && !impossible) {
      limits.push_back({"launch", launch.location,
                        "found no values that lead to the launch at line " +
                            std::to_string(launch.location.line)});
    }
    return search.valid() ? std::optional(std::move(values)) : std::nullopt;
  }

  [[nodiscard]] Scenario build(const std::shared_ptr<const Launch> &shared,
                               const std::vector<int64_t> &values, const Goal &goal) const {
    const Launch &launch = *shared;
    const std::vector<int64_t> results = evaluateAll(launch, values);
    Scenario scenario{.launch = shared,
                      .values = values,
                      .grid = shapeOf(launch.grid, results),
                      .block = shapeOf(launch.block, results),
                      .cluster = program_.clusterDims.value_or(shapeOf(launch.cluster, results))};
    placeBlock(scenario, goal.sizes == Goal::Sizes::Ragged);
    const bool asked = goal.insistent && scenario.block == goal.block;
    scenario.gridAssumed = !isConstant(launch, launch.grid);
    scenario.blockAssumed = !launch.reached || (!asked && !isConstant(launch, launch.block));
    scenario.blockInferred = !asked && hasOpaqueBlock(launch);
    if (!asked && !scenario.blockInferred) {
      scenario.guessedSides = findOpaqueSides(launch);
    }
    scenario.bytesAssumed = !launch.reached || !isConstant(launch, {&launch.dynamicBytes, 1});
    if (!hasOpaqueBytes(launch, results)) {
      scenario.dynamicBytes = results[launch.dynamicBytes];
    }
    scenario.optInBytes = optInOf(launch, results);
    scenario.keyUnknowns = findKeyUnknowns(scenario, results);
    return scenario;
  }

  /// Makes the grid a whole number of clusters, and picks the first or the last block.
  void placeBlock(Scenario &scenario, bool last) const {
    const auto place = [&](uint32_t Dim3::*member, unsigned axis) {
      const uint32_t cluster = scenario.cluster.*member;
      uint32_t &blocks = scenario.grid.*member;
      blocks = (blocks + cluster - 1) / cluster * cluster;
      scenario.blockIndex.*member = last && shapes_.readsBlockIndex(axis) ? blocks - cluster : 0;
    };
    place(&Dim3::x, 0);
    place(&Dim3::y, 1);
    place(&Dim3::z, 2);
  }

  /// A scenario for other sizes must differ in what the kernel sees; the rest in block or bytes.
  static bool addsSomething(const Scenario &scenario, const Goal &goal,
                            const std::vector<Scenario> &earlier) {
    const Launch &launch = *scenario.launch;
    const std::vector<bool> seen = unknownsOf(launch, argumentValues(launch));
    return std::ranges::none_of(earlier, [&](const Scenario &other) {
      bool same = other.block == scenario.block && other.dynamicBytes == scenario.dynamicBytes;
      if (goal.sizes == Goal::Sizes::Ragged || goal.sizes == Goal::Sizes::BeyondGrid) {
        same = same && other.blockIndex == scenario.blockIndex;
        for (size_t index = 0; index < seen.size(); ++index) {
          same = same && (!seen[index] || other.values[index] == scenario.values[index]);
        }
      }
      return same;
    });
  }

  const program::Program &program_;
  const Overrides &overrides_;
  BlockShapes shapes_;
  unsigned solverCalls_ = 0;
};

/// Those with a block or a size of their own first.
std::vector<const Launch *> byNovelty(const std::vector<Launch> &launches) {
  std::vector<const Launch *> novel;
  std::vector<const Launch *> repeated;
  std::set<std::string> seen;
  for (const Launch &launch : launches) {
    std::string key;
    for (const ExprId id :
         {launch.block[0], launch.block[1], launch.block[2], launch.dynamicBytes}) {
      key += (id == kNoExpr ? "" : spell(launch, id)) + ";";
    }
    (seen.insert(key).second ? novel : repeated).push_back(&launch);
  }
  // Of a series, the last launch tends to differ most from the first.
  novel.insert(novel.end(), repeated.rbegin(), repeated.rend());
  return novel;
}

/// Whether the kernel cannot tell two scenarios apart.
bool runAlike(const Scenario &a, const Scenario &b) {
  const auto seenBy = [](const Scenario &scenario) {
    const Launch &launch = *scenario.launch;
    return std::tuple(scenario.grid, scenario.block, scenario.cluster, scenario.blockIndex,
                      scenario.dynamicBytes, scenario.blockAssumed,
                      evaluateArguments(launch, evaluateAll(launch, scenario.values)));
  };
  return seenBy(a) == seenBy(b);
}

/// Each launch keeps its generic scenario and its ragged one at least.
std::vector<Scenario> flatten(std::vector<std::vector<Scenario>> groups) {
  const size_t share = std::max<size_t>(2, kScenariosPerKernel / groups.size());
  std::vector<Scenario> scenarios;
  for (std::vector<Scenario> &group : groups) {
    const bool assumed = group.front().blockAssumed || group.front().bytesAssumed;
    group.resize(std::min(group.size(), std::max<size_t>(share, assumed ? 3 : 0)));
    std::ranges::move(group, std::back_inserter(scenarios));
  }
  return scenarios;
}

} // namespace

Scenarios chooseScenarios(const program::Program &program, const std::vector<Launch> &launches,
                          const Overrides &overrides) {
  Chooser chooser(program, overrides);
  std::vector<std::vector<Scenario>> groups;
  const bool usesDynamicMemory = std::ranges::any_of(program.objects, &program::Object::dynamic);
  const auto tryLaunch = [&](Launch launch) {
    const size_t known = chooser.limits.size();
    std::vector<Scenario> group = chooser.forLaunch(launch);
    // Fewer guards admit all the values that these do, and perhaps more.
    if (chooser.limits.size() > known && keepDirectGuards(launch)) {
      chooser.limits.resize(known);
      launch.reached = false;
      group = chooser.forLaunch(std::move(launch));
    }
    const auto repeats = [&](const std::vector<Scenario> &other) {
      return std::ranges::equal(group, other, runAlike);
    };
    // A wrong dynamic size is reported at each launch that gives it, and alike samples of unknowns
    // say nothing of their other values.
    if (!group.empty() && (usesDynamicMemory || !group.front().values.empty() ||
                           std::ranges::none_of(groups, repeats))) {
      groups.push_back(std::move(group));
    }
  };
  for (const Launch *launch : byNovelty(launches)) {
    tryLaunch(*launch);
  }
  std::vector<Limit> limits = groups.empty() ? std::vector<Limit>() : chooser.limits;
  for (const Launch &launch : launches) {
    limits.insert(limits.end(), launch.limits.begin(), launch.limits.end());
  }
  if (groups.empty() && !launches.empty()) {
    Launch unguarded = launches.front();
    unguarded.guards.clear();
    unguarded.reached = false;
    tryLaunch(std::move(unguarded));
  }
  if (groups.empty()) {
    tryLaunch({});
  }
  return {groups.empty() ? std::vector<Scenario>{} : flatten(std::move(groups)), std::move(limits)};
}

} // namespace smemlint::search
