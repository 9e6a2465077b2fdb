#include "builder.h"

#include <gtest/gtest.h>

namespace smemlint::execute::test {
namespace {

/// Each thread stores a cell, and reads the one of the thread `distance` away.
Verdict exchange(uint64_t distance, const std::function<void(Builder &)> &between) {
  Builder b;
  const uint32_t s = b.shared(64);
  b.store(s, b.thread(), b.input(b.thread()));
  between(b);
  b.output(b.load(s, b.apply(Op::Xor, b.thread(), number(distance))));
  return b.run(64);
}

TEST(Order, ABlockBarrierOrdersAllThreads) {
  EXPECT_TRUE(isClean(exchange(32, [](Builder &b) { b.barrier(); })));
  const auto races = eventsOf<Race>(exchange(32, [](Builder &) {}));
  ASSERT_EQ(races.size(), 1U);
  EXPECT_FALSE(races[0].sameWarp);
  EXPECT_EQ(races[0].earlier.thread.index.x ^ races[0].later.thread.index.x, 32U);
}

TEST(Order, AWarpBarrierOrdersOnlyItsWarp) {
  const auto syncWarp = [](Builder &b) { b.syncWarp(); };
  EXPECT_TRUE(isClean(exchange(1, syncWarp)));
  EXPECT_EQ(eventsOf<Race>(exchange(32, syncWarp)).size(), 1U);
}

/// Warp 0 fills a buffer that warp 1 drains, four times over.
Verdict handOver(bool waitsUntilDrained, uint64_t roundsDrained = 4) {
  constexpr uint64_t kFull = 1;
  constexpr uint64_t kDrained = 2;
  Builder b;
  const uint32_t s = b.shared(32);
  const Operand lane = b.apply(Op::And, b.thread(), number(31));
  const auto produce = [&](Operand round) {
    b.store(s, lane, round);
    b.barrier(kFull, 64, waitsUntilDrained ? program::kNoWait : 0);
    if (waitsUntilDrained) {
      b.barrier(kDrained, 64);
    }
  };
  const auto consume = [&](Operand) {
    b.barrier(kFull, 64);
    b.output(b.load(s, lane));
    if (waitsUntilDrained) {
      b.barrier(kDrained, 64, program::kNoWait);
    }
  };
  b.branch(
      b.apply(Op::ULt, b.thread(), number(32)), [&] { b.loop(number(4), produce); },
      [&] { b.loop(number(roundsDrained), consume); });
  return b.run(64);
}

TEST(Schedule, TwoWarpsWaitOnEachOtherInTurn) {
  EXPECT_TRUE(isClean(handOver(true)));
  EXPECT_FALSE(eventsOf<Race>(handOver(false)).empty());
}

TEST(Schedule, AWaitThatNobodyAnswersIsADeadlock) {
  const auto stalls = eventsOf<Divergence>(handOver(true, 3));
  ASSERT_EQ(stalls.size(), 1U);
  EXPECT_EQ(stalls[0].kind, Divergence::Kind::NeverCompletes);
  EXPECT_LT(stalls[0].waiting.index.x, 32U);
}

Verdict barrierUnderData(bool sameCellForAll) {
  Builder b;
  const Operand data = b.input(sameCellForAll ? number(0) : b.thread());
  b.branch(b.apply(Op::SLt, number(7), data), [&] { b.barrier(); });
  return b.run(64);
}

TEST(Data, OneCellSendsAllThreadsTheSameWay) {
  EXPECT_TRUE(isClean(barrierUnderData(true)));
  EXPECT_EQ(eventsOf<Divergence>(barrierUnderData(false)).size(), 1U);
}

TEST(Data, ConditionsThatExcludeEachOtherAreNotBothTrue) {
  for (const uint64_t lowerBound : {20, 5}) {
    Builder b;
    const uint32_t s = b.shared(64);
    const Operand mode = b.input(number(0));
    b.branch(b.apply(Op::SLt, mode, number(10)), [&] { b.store(s, b.thread(), b.thread()); });
    b.branch(b.apply(Op::SLt, number(lowerBound), mode),
             [&] { b.store(s, b.apply(Op::Xor, b.thread(), number(32)), b.thread()); });
    if (lowerBound > 10) {
      EXPECT_TRUE(isClean(b.run(64)));
    } else {
      EXPECT_FALSE(eventsOf<Race>(b.run(64)).empty());
    }
  }
}

TEST(Data, AnIndexKeepsItsStride) {
  for (const uint64_t stride : {64, 32}) {
    Builder b;
    const uint32_t s = b.shared(1024);
    const Operand row = b.apply(Op::And, b.input(b.thread()), number(7));
    const Operand index = b.apply(Op::Add, b.apply(Op::Mul, row, number(stride)), b.thread());
    b.store(s, index, b.apply(Op::Add, b.load(s, index), number(1)));
    EXPECT_EQ(eventsOf<Race>(b.run(64)).empty(), stride == 64);
  }
}

TEST(Data, OnlyABoundInTheSourceMakesAnIndexOverrun) {
  for (const uint64_t mask : {15U, 31U, UINT32_MAX}) {
    Builder b;
    b.atomicAdd(b.shared(16), b.apply(Op::And, b.input(b.thread()), number(mask)));
    EXPECT_EQ(eventsOf<OutOfBounds>(b.run(64)).size(), mask == 31 ? 1U : 0U);
  }
}

TEST(Values, StoresOfOneValueDoNotRace) {
  for (const bool same : {true, false}) {
    Builder b;
    b.store(b.shared(1), number(0), b.input(same ? number(3) : b.thread()));
    EXPECT_EQ(isClean(b.run(64)), same);
  }
}

TEST(Values, AnUnwrittenCellCountsOnlyIfItIsUsed) {
  for (const bool used : {true, false}) {
    Builder b;
    const Operand value = b.load(b.shared(64), b.thread());
    b.output(b.apply(Op::Mul, value, number(used ? 2 : 0)));
    EXPECT_EQ(eventsOf<UninitializedRead>(b.run(64)).size(), used ? 1U : 0U);
  }
}

TEST(Loops, ALongLoopRunsItsLastTrips) {
  constexpr uint64_t kTrips = 1'000'000'000;
  for (const uint64_t shift : {0, 1}) {
    Builder b;
    const uint32_t s = b.shared(64);
    b.loop(number(kTrips), [&](Operand trip) {
      const Operand isLast = b.apply(Op::Eq, trip, number(kTrips - 1));
      b.branch(isLast, [&] { b.store(s, b.apply(Op::Add, b.thread(), number(shift)), trip); });
    });
    const Verdict exploration = b.run(64);
    EXPECT_EQ(exploration.report.proved, shift == 0);
    EXPECT_EQ(eventsOf<OutOfBounds>(exploration).size(), shift);
  }
}

TEST(Loops, SkippedTripsKeepTheParityOfADoubleBuffer) {
  for (const uint64_t trips : {100'000, 100'001}) {
    Builder b;
    const uint32_t s = b.shared(128);
    const auto half = [&](Operand trip, Operand lane) {
      return b.apply(Op::Add, b.apply(Op::Mul, b.apply(Op::And, trip, number(1)), number(64)),
                     lane);
    };
    b.loop(number(trips), [&](Operand trip) {
      b.store(s, half(trip, b.thread()), trip);
      b.barrier();
      b.output(b.load(s, half(trip, b.apply(Op::Xor, b.thread(), number(32)))));
    });
    b.store(s, b.thread(), number(0));
    EXPECT_EQ(eventsOf<Race>(b.run(64)).empty(), trips % 2 == 0);
  }
}

} // namespace
} // namespace smemlint::execute::test
