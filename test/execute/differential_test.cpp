// Random small kernels get the same verdict from the engine as from a plain simulator.

#include "simulator.h"
#include "smemlint/execute/run.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace smemlint::execute::test {
namespace {

TEST(Differential, TheEngineAgreesWithASimulator) {
  constexpr uint32_t kKernels = 1000;
  uint32_t racy = 0;
  for (uint32_t seed = 0; seed < kKernels; ++seed) {
    std::mt19937 random(seed);
    const RandomKernel kernel = generate(random, false);
    const Faults expected = simulate(kernel, 0, 6);
    const Verdict verdict = build(kernel).run(kThreads);
    EXPECT_EQ(verdict.report.reason, "") << "seed " << seed;
    EXPECT_EQ(!eventsOf<Race>(verdict).empty(), expected.races) << "seed " << seed;
    EXPECT_EQ(!eventsOf<OutOfBounds>(verdict).empty(), expected.overruns) << "seed " << seed;
    EXPECT_EQ(verdict.report.proved, !expected.any()) << "seed " << seed;
    racy += expected.races ? 1 : 0;
  }
  EXPECT_GT(racy, kKernels / 5);
  EXPECT_LT(racy, kKernels * 4 / 5);
}

TEST(Differential, TheOrderOfTheWarpsMakesNoDifference) {
  for (uint32_t seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    const RandomKernel kernel = generate(random, false);
    const Builder b = build(kernel);
    const Graph graph(b.program());
    const LoopShapes shapes(graph);
    RunSetup setup{.scenario = b.scenarios(kThreads).all.front(), .warpOrder = {0, 1}};
    std::ranges::shuffle(setup.warpOrder, random);
    const Recording nothing;
    Replay oracle(nothing);
    const RunResult result =
        runBlock(graph, shapes, Slice(graph, shapes, Detail::Addresses), setup, oracle);
    EXPECT_EQ(std::ranges::any_of(result.sightings, &Sighting::is<Race>), simulate(kernel).races)
        << "seed " << seed;
  }
}

} // namespace
} // namespace smemlint::execute::test
