#include "smemlint/symbolic/solver.h"

#include <gtest/gtest.h>

namespace smemlint::symbolic {
namespace {

using enum Solver::Answer;

class Formulas : public testing::Test {
protected:
  ExprId number(int64_t value) { return pool.constant(value); }

  Pool pool;
  Solver solver{pool};
  ExprId x = pool.unknown({0, 1023});
  ExprId y = pool.unknown({0, 1023});
  ExprId pitch = pool.unknown({0, INT32_MAX});
};

TEST_F(Formulas, EqualSumsAreOneExpression) {
  EXPECT_EQ(pool.multiply(pool.plus(x, 1), pitch), pool.add(pitch, pool.multiply(pitch, x)));
  EXPECT_EQ(pool.remainder(pool.plus(pool.times(x, 8), 3), number(4)), number(3));
}

TEST_F(Formulas, RangesDecideWithoutTheSolver) {
  EXPECT_EQ(pool.below(pool.remainder(pitch, number(32)), number(32)), Pool::kTrue);
  EXPECT_EQ(pool.rangeWhere(pool.below(x, number(10)), pool.plus(pool.times(x, 4), 2)).high, 38);
}

TEST_F(Formulas, RowsOfAnUnknownPitchDoNotOverlap) {
  const ExprId column = pool.unknown({0, 1023});
  const ExprId other = pool.unknown({0, 1023});
  const ExprId meet =
      pool.both(pool.differ(x, y), pool.equal(pool.add(pool.multiply(x, pitch), column),
                                              pool.add(pool.multiply(y, pitch), other)));
  EXPECT_EQ(
      solver.solve(pool.both(meet, pool.both(pool.below(column, pitch), pool.below(other, pitch)))),
      No);
  ASSERT_EQ(solver.solve(meet), Yes);
  EXPECT_EQ(solver.valueOf(x) * solver.valueOf(pitch) + solver.valueOf(column),
            solver.valueOf(y) * solver.valueOf(pitch) + solver.valueOf(other));
}

TEST_F(Formulas, TheDearestWishIsMet) {
  const std::array wishes{pool.equal(x, number(1)), pool.equal(y, number(2))};
  ASSERT_EQ(solver.solve(pool.equal(pool.add(x, y), number(10)), wishes), Yes);
  EXPECT_EQ(solver.valueOf(x), 8);
  EXPECT_EQ(solver.valueOf(y), 2);
}

TEST_F(Formulas, AFunctionGivesEqualArgumentsOneValue) {
  const auto f = [&](ExprId argument) { return pool.call(1, std::array{argument}, {0, 9}); };
  EXPECT_EQ(solver.solve(pool.differ(f(x), f(y))), Yes);
  EXPECT_EQ(solver.solve(pool.both(pool.differ(f(x), f(y)), pool.equal(x, y))), No);
}

} // namespace
} // namespace smemlint::symbolic
