#include "smemlint/report/formats.h"

#include <gtest/gtest.h>

namespace smemlint::report {
namespace {

TEST(Json, KeepsPicturesAndLaunches) {
  const SourceLocation place{"/p/a.cu", 3, 5};
  const Picture picture{
      Timeline{{"one", "two"}, {{Timeline::Step::Kind::Missing, 1, "__syncthreads()", place}}},
      Layout{"index", {{Layout::Stretch::Kind::Faulty, "row", -4, 8, "cell"}}, {{0, "start"}}},
      BankUse{{0, -1}, {2, 0}}};
  const Report written{{{.picture = picture}}, {{.launches = {{place, "256", "n * 4"}}}}};
  const std::string text = toJson(written, {.root = "/p"});
  const Report read = llvm::cantFail(fromJson(text, "/p"));
  EXPECT_EQ(toJson(read, {.root = "/p"}), text);
  const auto &[timeline, layout, banks] = read.findings.at(0).picture;
  ASSERT_TRUE(timeline && layout && banks);
  EXPECT_EQ(timeline->steps.at(0).location, place);
  EXPECT_EQ(layout->stretches.at(0).begin, -4);
  EXPECT_EQ(banks->bankOfLane, picture.banks->bankOfLane);
  EXPECT_EQ(read.kernels.at(0).launches, written.kernels[0].launches);
}

} // namespace
} // namespace smemlint::report
