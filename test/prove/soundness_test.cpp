// The prover alone, with no run to lean on, against a simulator that tries every small argument.

#include "simulator.h"
#include "smemlint/prove/prover.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace smemlint::execute::test {
namespace {

/// Beyond the last, no more threads take part, and every index has come round.
constexpr std::array kArguments{0U, 1U, 2U, 3U, 4U, 5U, 16U, 17U, 32U, 33U, 64U, 65U, 131U};

bool failsForSomeArgument(const RandomKernel &kernel) {
  return std::ranges::any_of(kArguments, [&](uint32_t n) { return simulate(kernel, n).any(); });
}

TEST(Prover, ProvesNoFaultyKernelAndMostOthers) {
  uint32_t correct = 0;
  uint32_t faulty = 0;
  uint32_t proved = 0;
  for (uint32_t seed = 0; seed < 400; ++seed) {
    std::mt19937 random(seed);
    const RandomKernel kernel = generate(random, true);
    const Builder b = build(kernel);
    const Graph graph(b.program());
    const Slice slice(graph, LoopShapes(graph), Detail::Addresses);
    prove::Prover prover(graph, slice, b.scenarios(kThreads).all.front(), {.budget = 10'000'000});
    const bool hasProof = prover.obstacle().empty() && !prover.next();
    const bool fails = failsForSomeArgument(kernel);
    EXPECT_FALSE(hasProof && fails) << "seed " << seed;
    ++(fails ? faulty : correct);
    proved += hasProof ? 1 : 0;
  }
  EXPECT_GT(faulty, 100U);
  EXPECT_GT(proved, correct * 3 / 4);
}

TEST(Prover, ACounterexampleNamesTheArgumentThatBreaksTheClaim) {
  Builder b;
  const uint32_t s = b.shared(100);
  b.branch(b.apply(Op::Eq, b.parameter(), number(123'456)),
           [&] { b.store(s, b.apply(Op::Add, b.thread(), number(37)), number(0)); });
  const Graph graph(b.program());
  const Slice slice(graph, LoopShapes(graph), Detail::Addresses);
  prove::Prover prover(graph, slice, b.scenarios(64).all.front(), {.budget = 1'000'000});
  const prove::Doubt doubt = prover.next().value_or(prove::Doubt{.claim = prove::Claim::Race});
  EXPECT_EQ(doubt.claim, prove::Claim::Bounds);
  EXPECT_EQ(doubt.counterexample.value_or(prove::Example{}).given.arguments,
            (std::map<ParameterSlot, uint64_t>{{{0, 0}, 123'456}}));
}

TEST(Prover, AnEmptyBudgetProvesNothing) {
  Builder b;
  const uint32_t s = b.shared(64);
  b.loop(b.parameter(), [&](Operand trip) {
    b.store(s, b.apply(Op::And, b.apply(Op::Add, b.thread(), trip), number(63)), trip);
    b.barrier();
    b.load(s, b.apply(Op::And, b.apply(Op::Mul, b.thread(), number(3)), number(63)));
    b.barrier();
    b.store(s, b.apply(Op::Sub, number(63), b.thread()), trip);
    b.barrier();
  });
  const Graph graph(b.program());
  const Slice slice(graph, LoopShapes(graph), Detail::Addresses);
  for (const uint64_t budget : {0, 1'000'000}) {
    prove::Prover prover(graph, slice, b.scenarios(64).all.front(), {.budget = budget});
    EXPECT_EQ(prover.next().has_value(), budget == 0);
  }
}

/// What a proof requires must be enough, and must not rule out everything.
TEST(Conditions, EachAdmitsJustTheCleanRuns) {
  for (const uint64_t cells : {70, 256, 1000}) {
    Builder b;
    const uint32_t s = b.shared(cells);
    b.branch(b.apply(Op::Eq, b.thread(), number(0)),
             [&] { b.loop(b.parameter(), [&](Operand trip) { b.store(s, trip, trip); }); });
    const Verdict verdict = b.run(64);
    EXPECT_TRUE(verdict.report.proved);
    EXPECT_EQ(verdict.report.conditions, std::vector{"n <= " + std::to_string(cells)});
  }
}

} // namespace
} // namespace smemlint::execute::test
