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

} // namespace
} // namespace smemlint::search
