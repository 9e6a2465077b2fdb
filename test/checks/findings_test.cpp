#include "smemlint/checks/checks.h"

#include <gtest/gtest.h>

namespace smemlint::checks {
namespace {

Finding race(const std::string &kernel, unsigned line, unsigned otherLine,
             Severity severity = Severity::Error) {
  return {.rule = "shared-race",
          .severity = severity,
          .location = {"a.cu", line, 3},
          .kernel = kernel,
          .variable = "tile",
          .related = {{{"a.cu", otherLine, 3}, "read here", RelatedPlace::Role::Access}},
          .witness = Witness{}};
}

TEST(MergeFindings, KeepsTheMostSevereOfOnePlace) {
  const auto merged = mergeFindings({race("a", 5, 7, Severity::Warning), race("b", 5, 8)});
  ASSERT_EQ(merged.size(), 1U);
  EXPECT_EQ(merged[0].kernel, "b");
  EXPECT_EQ(merged[0].related.size(), 2U);
}

TEST(MergeFindings, JoinsInstancesThatShareALine) {
  const auto merged = mergeFindings({race("k<2>", 6, 7), race("k<1>", 5, 7)});
  ASSERT_EQ(merged.size(), 1U);
  EXPECT_EQ(merged[0].location.line, 5U);
  EXPECT_EQ(merged[0].related.back().location.line, 6U);
}

TEST(MergeFindings, KeepsOverloadsAndOtherKernelsApart) {
  EXPECT_EQ(mergeFindings({race("k", 5, 7), race("k", 15, 17)}).size(), 2U);
  EXPECT_EQ(mergeFindings({race("a", 5, 7), race("b", 15, 7)}).size(), 2U);
}

TEST(MergeFindings, ChangesNothingTheSecondTime) {
  const auto once = mergeFindings({race("k<2>", 6, 7), race("k<1>", 5, 7), race("k<1>", 5, 7)});
  const auto twice = mergeFindings({once[0], once[0]});
  ASSERT_EQ(twice.size(), 1U);
  EXPECT_EQ(twice[0].related.size(), once[0].related.size());
}

TEST(Rules, EveryPageHasASummaryAndTheSameHeadings) {
  ASSERT_FALSE(rules().empty());
  for (const Rule &rule : rules()) {
    EXPECT_TRUE(rule.page.starts_with("# " + std::string(rule.name) + "\n")) << rule.name;
    EXPECT_TRUE(rule.summary.ends_with('.')) << rule.name;
    for (const char *heading :
         {"## What it finds", "## Why it is wrong", "## Example", "## Use instead"}) {
      EXPECT_NE(rule.page.find(heading), std::string_view::npos) << rule.name << " " << heading;
    }
  }
}

} // namespace
} // namespace smemlint::checks
