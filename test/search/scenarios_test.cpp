#include "smemlint/search/scenarios.h"

#include "smemlint/symbolic/expressions.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace smemlint::search {

using namespace symbolic;
namespace {

using program::Op;

/// A launch of one block of 64 threads, for a kernel that reads `blockIdx.x` and takes an `n`.
class ScenarioChoice : public testing::Test {
protected:
  ScenarioChoice() {
    program.instructions.push_back(
        {.op = Op::Special,
         .detail = static_cast<uint64_t>(program::SpecialRegister::BlockX),
         .results = {0}});
    program.registerCount = 1;
    program.blocks.push_back({.end = 1});
    program.objects.push_back({program::Space::Parameter, "n", sizeof(int)});
    program.parameterCount = 1;
    launch.grid = {number(1), number(1), number(1)};
    launch.block = {number(64), number(1), number(1)};
    launch.dynamicBytes = number(0);
  }

  ExprId number(int64_t value) { return addConstant(launch, value); }
  ExprId unknown(const char *name) { return addUnknown(launch, {name}); }
  ExprId apply(Op op, ExprId a, ExprId b, ExprId c = kNoExpr) {
    launch.expressions.push_back({Expr::Kind::Apply, op, 0, {a, b, c}});
    return launch.expressions.size() - 1;
  }
  void pass(ExprId value) { launch.arguments.push_back({0, 0, sizeof(int), value}); }
  std::vector<Scenario> choose() { return chooseScenarios(program, {launch}, overrides).all; }

  program::Program program;
  Launch launch;
  Overrides overrides;
};

TEST_F(ScenarioChoice, AFixedLaunchRunsItsFirstAndLastBlock) {
  launch.grid[0] = number(7);
  const std::vector<Scenario> scenarios = choose();
  ASSERT_EQ(scenarios.size(), 2U);
  EXPECT_EQ(scenarios[0].blockIndex.x, 0U);
  EXPECT_EQ(scenarios[1].blockIndex.x, 6U);
  EXPECT_FALSE(scenarios[0].blockAssumed || scenarios[0].bytesAssumed || scenarios[0].gridAssumed);
}

TEST_F(ScenarioChoice, BlockAndBytesShareTheirUnknown) {
  launch.block[0] = unknown("n");
  launch.dynamicBytes = apply(Op::Mul, launch.block[0], number(4));
  const std::vector<Scenario> scenarios = choose();
  ASSERT_GE(scenarios.size(), 2U);
  EXPECT_GE(scenarios.front().block.x, 2 * kWarpSize);
  EXPECT_EQ(scenarios.back().block.x, kWarpSize);
  for (const Scenario &scenario : scenarios) {
    EXPECT_EQ(scenario.dynamicBytes, 4 * scenario.block.x);
    EXPECT_TRUE(scenario.blockAssumed && !scenario.blockInferred);
  }
}

TEST_F(ScenarioChoice, TheLastBlockHasARaggedTail) {
  const ExprId n = unknown("n");
  pass(n);
  launch.grid[0] = apply(Op::SDiv, apply(Op::Add, n, number(63)), number(64));
  const std::vector<Scenario> scenarios = choose();
  ASSERT_EQ(scenarios.size(), 2U);
  EXPECT_EQ(scenarios[0].values[0] % 64, 0);
  EXPECT_NE(scenarios[1].values[0] % 64, 0);
  EXPECT_GT(scenarios[1].blockIndex.x, 0U);
  EXPECT_EQ(scenarios[1].blockIndex.x, scenarios[1].grid.x - 1);
}

TEST_F(ScenarioChoice, ACappedGridGetsMoreWorkThanItCovers) {
  const ExprId rows = unknown("rows");
  pass(rows);
  launch.grid[0] = apply(Op::SMin, rows, number(65535));
  EXPECT_TRUE(std::ranges::any_of(choose(), [](const Scenario &scenario) {
    return scenario.values[0] >= 3 * int64_t{scenario.grid.x};
  }));
}

TEST_F(ScenarioChoice, TheSolverSatisfiesAGuardThatNoCandidateDoes) {
  const ExprId n = unknown("n");
  pass(n);
  launch.guards = {
      apply(Op::Eq, apply(Op::Add, apply(Op::Mul, n, number(3)), number(7)), number(3 * 777 + 7))};
  const std::vector<Scenario> scenarios = choose();
  ASSERT_EQ(scenarios.size(), 1U);
  EXPECT_EQ(scenarios[0].values[0], 777);
  EXPECT_TRUE(scenarios[0].launch->reached);
}

TEST_F(ScenarioChoice, ALaunchThatCannotHappenIsOnlyAssumed) {
  const ExprId n = unknown("n");
  launch.guards = {apply(Op::SLt, n, number(4)), apply(Op::SLt, number(8), n)};
  const std::vector<Scenario> scenarios = choose();
  ASSERT_FALSE(scenarios.empty());
  EXPECT_TRUE(scenarios[0].blockAssumed);
}

TEST_F(ScenarioChoice, ADefaultWinsOverItsReplacement) {
  launch.block[0] = apply(Op::Select, unknown("flag"), unknown("option"), number(96));
  EXPECT_EQ(choose().front().block.x, 96U);
}

TEST_F(ScenarioChoice, AnUnknownBlockStaysWithinTheLaunchBounds) {
  program.maxThreads = 128;
  launch.block[0] = apply(Op::Mul, unknown("warps"), number(32));
  const std::vector<Scenario> scenarios = choose();
  EXPECT_EQ(scenarios.front().block.x, 128U);
  EXPECT_TRUE(std::ranges::all_of(scenarios, [](const Scenario &s) { return s.block.x <= 128; }));
}

TEST_F(ScenarioChoice, AFreeShapeUsesOnlyTheAxesThatTheKernelReads) {
  launch.block = {unknown("x"), unknown("y"), unknown("z")};
  const Scenario first = choose().front();
  EXPECT_EQ(first.block, (Dim3{256, 1, 1}));
  EXPECT_TRUE(first.blockInferred);
}

TEST_F(ScenarioChoice, AnUnrelatedSizeHasNoValue) {
  launch.dynamicBytes = unknown("bytes");
  EXPECT_FALSE(choose().front().dynamicBytes.has_value());
  overrides.dynamicBytes = 640;
  EXPECT_EQ(choose().front().dynamicBytes, 640U);
}

TEST_F(ScenarioChoice, OverridesYieldToWhatTheLaunchFixes) {
  overrides.block = Dim3{48};
  overrides.arguments["n"] = 19;
  pass(unknown("count"));
  EXPECT_EQ(choose().front().block.x, 64U);
  EXPECT_EQ(choose().front().values[0], 19);
  launch.block[0] = unknown("threads");
  EXPECT_EQ(choose().front().block.x, 48U);
  EXPECT_FALSE(choose().front().blockInferred);
}

TEST_F(ScenarioChoice, TheGridHoldsWholeClusters) {
  program.clusterDims = Dim3{8};
  const std::vector<Scenario> scenarios = chooseScenarios(program, {}, overrides).all;
  ASSERT_FALSE(scenarios.empty());
  for (const Scenario &scenario : scenarios) {
    EXPECT_EQ(scenario.grid.x % 8, 0U);
    EXPECT_EQ(scenario.blockIndex.x % 8, 0U);
  }
}

} // namespace
} // namespace smemlint::search
