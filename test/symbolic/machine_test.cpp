// Each operation means the same to the solver as it does to the executor.

#include "smemlint/program/arithmetic.h"
#include "smemlint/symbolic/machine.h"
#include "smemlint/symbolic/solver.h"

#include <gtest/gtest.h>

namespace smemlint::symbolic {
namespace {

using namespace program;

constexpr std::array<int64_t, 9> kSamples{-100, -7, -1, 0, 1, 3, 8, 31, 96};

/// Whether the operation is known exactly, where one operand is a constant.
bool isExact(Op op) {
  return op != Op::SMulHigh && op != Op::PopCount && op != Op::TrailingZeros &&
         op != Op::BitReverse && op != Op::UMulHigh;
}

class Operation : public testing::TestWithParam<unsigned> {};

TEST_P(Operation, AdmitsWhatTheExecutorComputes) {
  const unsigned width = GetParam();
  for (auto code = static_cast<unsigned>(Op::Add); code <= static_cast<unsigned>(Op::BitReverse);
       ++code) {
    const auto op = static_cast<Op>(code);
    Pool pool;
    Solver solver(pool);
    // The mark asks for wrap-around to be followed.
    const ExprId a = pool.unknown({-128, 127}, Pool::kWraps);
    const ExprId b = pool.unknown({-128, 127});
    const bool unary = op >= Op::PopCount;
    const unsigned resultWidth = isIntegerComparison(op) ? 1 : width;
    for (const int64_t y : unary ? std::span<const int64_t>(kSamples).first(1) : kSamples) {
      const bool shifts = op >= Op::Shl && op <= Op::AShr;
      if ((isDivision(op) && y == 0) || (shifts && (y < 0 || y > 8))) {
        continue;
      }
      const ExprId general = applyMachine(pool, op, width, width, a, unary ? kNoExpr : b);
      const ExprId special =
          applyMachine(pool, op, width, width, a, unary ? kNoExpr : pool.constant(y));
      for (const int64_t x : kSamples) {
        const ExprId expected = constantOfWidth(
            pool, applyInteger(op, width, x & maskOf(width), y & maskOf(width)), resultWidth);
        const ExprId given =
            pool.both(pool.equal(a, pool.constant(x)), pool.equal(b, pool.constant(y)));
        SCOPED_TRACE(testing::Message() << "operation " << code << " of " << x << " and " << y);
        EXPECT_NE(solver.solve(pool.both(given, pool.equal(general, expected))),
                  Solver::Answer::No);
        EXPECT_NE(solver.solve(pool.both(given, pool.equal(special, expected))),
                  Solver::Answer::No);
        if (isExact(op) && x >= 0 && y >= 0) {
          EXPECT_EQ(solver.solve(pool.both(given, pool.differ(special, expected))),
                    Solver::Answer::No);
        }
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Widths, Operation, testing::Values(8U, 32U, 64U));

TEST(Casts, KeepTheLowBits) {
  Pool pool;
  const ExprId a = pool.unknown(rangeOfWidth(32), 1);
  const auto at = [&](ExprId id, int64_t value) {
    Pool::Substitution substitution{{a, pool.constant(value)}};
    return pool.constantOf(pool.substitute(id, substitution, 1));
  };
  EXPECT_EQ(at(applyMachine(pool, Op::Trunc, 8, 32, a), 200), -56);
  EXPECT_EQ(at(applyMachine(pool, Op::ZExt, 64, 32, a), -1), UINT32_MAX);
  EXPECT_EQ(at(applyMachine(pool, Op::SExt, 64, 32, a), -1), -1);
}

} // namespace
} // namespace smemlint::symbolic
