// Each excuse, with a sighting that it covers and the nearest one that it must not.

#include "smemlint/verdict/excuses.h"

#include <gtest/gtest.h>

namespace smemlint::verdict {
namespace {

using namespace execute;
using enum Trait::Flag;

class Excuses : public testing::Test {
protected:
  Excuses() {
    program.objects.push_back({.name = "s", .declaration = {"kernel.cu", 1, 1}});
    program.sites.push_back({{{{"kernel.cu", 2, 1}, "kernel"}}});
    program.instructions.emplace_back();
  }

  [[nodiscard]] std::string_view of(Event event, uint32_t circumstances, unsigned later = 0,
                                    unsigned earlier = 0) const {
    return excuseFor(program, {std::move(event), 0, 0, 0, circumstances,
                               static_cast<uint16_t>(later), static_cast<uint16_t>(earlier)});
  }

  program::Program program;
};

TEST_F(Excuses, SameValue) {
  EXPECT_EQ(of(Race{}, kSameValue, kWrite, kWrite), "same-value");
  EXPECT_EQ(of(Race{}, kValuesUnknown, kWrite, kWrite), "");
}

TEST_F(Excuses, PolledFlag) {
  EXPECT_EQ(of(Race{}, 0, kPoll, kWrite | kVolatile), "polled-flag");
  EXPECT_EQ(of(Race{}, 0, kPoll, kWrite), "");
  EXPECT_EQ(of(Race{}, 0, kVolatile, kWrite | kVolatile), "");
}

TEST_F(Excuses, SelectedWriter) {
  EXPECT_EQ(of(Race{}, 0, kWrite | kDataControl, kWrite | kDataControl), "selected-writer");
  EXPECT_EQ(of(Race{}, 0, kDataControl, kWrite | kDataControl), "");
  EXPECT_EQ(of(Race{}, 0, kWrite | kUpdate | kDataControl, kWrite | kUpdate | kDataControl), "");
}

TEST_F(Excuses, Permutation) {
  EXPECT_EQ(of(Race{}, kFromOtherData, kWrite, kWrite), "permutation");
  EXPECT_EQ(of(Race{}, kFromOtherData, kWrite | kUpdate, kWrite | kUpdate), "");
  EXPECT_EQ(of(Race{}, kAtDataIndex, kWrite, kWrite), "");
}

TEST_F(Excuses, OwnedCell) {
  constexpr unsigned kCounts = kWrite | kUpdate | kDataIndexed;
  EXPECT_EQ(of(Race{}, 0, kCounts | kElected, kCounts | kElected), "owned-cell");
  EXPECT_EQ(of(Race{}, kFromOtherData, kCounts, kCounts), "");
}

TEST_F(Excuses, TrustedIndex) {
  EXPECT_EQ(of(OutOfBounds{}, kAtDataIndex | kIndexUnbounded), "trusted-index");
  EXPECT_EQ(of(OutOfBounds{}, kAtDataIndex), "");
}

TEST_F(Excuses, WrittenForOtherData) {
  EXPECT_EQ(of(UninitializedRead{}, kStoreSkippedByData), "written-for-other-data");
  EXPECT_EQ(of(UninitializedRead{}, kUnderAssumption), "");
}

TEST_F(Excuses, InsideCollective) {
  EXPECT_EQ(of(Race{.sameWarp = true}, kSameCollective, kCollective, kCollective | kWrite),
            "inside-collective");
  EXPECT_EQ(of(Race{}, kSameCollective, kCollective, kCollective | kWrite), "");
  EXPECT_EQ(of(Race{.sameWarp = true}, 0, kCollective, kWrite), "");
}

TEST_F(Excuses, CompletedRead) {
  EXPECT_EQ(of(Race{}, kAfterWarpWait, kWrite), "completed-read");
  EXPECT_EQ(of(Race{}, kAfterWarpWait, kWrite, kAsync), "");
}

TEST_F(Excuses, ToolkitScratch) {
  program.sites[0].frames[0].library = true;
  EXPECT_EQ(of(Race{}, 0, kWrite), "");
  program.objects[0].declaration = {};
  EXPECT_EQ(of(Race{}, 0, kWrite), "toolkit-scratch");
  program.language = program::Language::Julia;
  EXPECT_EQ(of(Race{}, 0, kWrite), "");
}

TEST_F(Excuses, Consequence) {
  EXPECT_EQ(of(Race{}, kOutOfStep, kWrite), "consequence");
  EXPECT_EQ(of(OutOfBounds{}, kOutOfStep), "");
  EXPECT_EQ(of(Race{}, kAfterLostUpdate, kWrite | kUpdate, kWrite | kUpdate), "");
}

TEST_F(Excuses, UnfaithfulRun) {
  EXPECT_EQ(of(Race{}, kOrderUnknown, kWrite), "unfaithful-run");
  EXPECT_EQ(of(Race{}, kOffPath, kWrite), "");
  EXPECT_EQ(of(OutOfBounds{}, kSizeUnknown), "unfaithful-run");
  EXPECT_EQ(of(OutOfBounds{.access = {.offset = -4}}, kSizeUnknown), "");
}

} // namespace
} // namespace smemlint::verdict
