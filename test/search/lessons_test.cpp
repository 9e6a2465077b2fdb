#include "smemlint/search/lessons.h"

#include <gtest/gtest.h>

#include <array>

namespace smemlint::search {
namespace {

/// Which of the next instances make move 1, if each asks twice.
std::string turns(Lessons &lessons, unsigned instances) {
  std::string made;
  for (unsigned index = 0; index < instances; ++index) {
    lessons.beginInstance();
    made += lessons.isPromising(1) && lessons.isPromising(1) ? 'x' : '-';
  }
  return made;
}

TEST(Lessons, AMoveIsMadeLessOftenUntilItPays) {
  Lessons lessons;
  EXPECT_EQ(turns(lessons, 9), "xx-x---x-");
  lessons.notePaid(std::array<Lessons::Move, 1>{1});
  EXPECT_EQ(turns(lessons, 3), "xxx");
}

TEST(Solver, QueriesThatDifferGetTheirOwnAnswers) {
  Solver solver;
  const auto solve = [&](int product) {
    z3::expr_vector variables(solver.context());
    z3::expr_vector conditions(solver.context());
    variables.push_back(solver.context().bv_const("x", 8));
    conditions.push_back(variables[0] * 3 == product);
    return solver.solve(conditions, variables).values;
  };
  EXPECT_EQ(solve(21), std::vector<uint64_t>{7});
  EXPECT_EQ(solve(27), std::vector<uint64_t>{9});
  EXPECT_EQ(solve(21), std::vector<uint64_t>{7});
}

} // namespace
} // namespace smemlint::search
