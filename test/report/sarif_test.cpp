#include "report/line_hashes.h"
#include "smemlint/report/formats.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringRef.h>

namespace smemlint::report {
namespace {

using llvm::StringRef;
using Hashes = std::vector<std::string>;

Hashes hashesOf(const std::string &text) {
  SourceFiles sources;
  sources.add("a", text);
  return lineHashes(sources, "a");
}

// The expected values are those that GitHub's upload action gives for these texts.
TEST(LineHashes, AgreeWithGithub) {
  EXPECT_EQ(hashesOf(""), Hashes{"c129715d7a2bc9a3:1"});
  EXPECT_EQ(hashesOf(" a\r\nb\r  \t\tc\n d"), (Hashes{"271789c17abda88f:1", "54703d4cd895b18:1",
                                                      "180aee12dab6264:1", "a23a3dc5e078b07b:1"}));
}

TEST(LineHashes, NumberTheLinesThatLookAlike) {
  const std::string line = std::string(100, 'x') + '\n';
  const Hashes hashes = hashesOf(line + line);
  EXPECT_EQ(hashes[1], StringRef(hashes[0]).drop_back().str() + '2');
}

TEST(Sarif, LinksRelatedLocationsAndDoublesBracesInMessagesOnly) {
  const SourceLocation place{"/p/a[1].cu", 7, 1};
  const std::string sarif = toSarif({{{.message = "in T{0}",
                                       .location = place,
                                       .related = {{place, "read here"}},
                                       .fixes = {{"wrap", {{place, place, "{ x; }"}}}}}}},
                                    {.root = "/p"});
  EXPECT_TRUE(StringRef(sarif).contains(R"("in T{{0}}\n[a\\[1\\].cu:7](1): read here")")) << sarif;
  EXPECT_TRUE(StringRef(sarif).contains(R"("text": "{ x; }")"));
}

TEST(Sarif, ClaimsSuccessOnlyWithoutAnErrorNotification) {
  const auto succeeds = [](const Report &report, const std::string &shortfall) {
    const std::string sarif = toSarif(report, {.shortfall = shortfall});
    const bool claimed = StringRef(sarif).contains(R"("executionSuccessful": true)");
    EXPECT_NE(claimed, StringRef(sarif).contains(R"("level": "error")"));
    return claimed;
  };
  EXPECT_TRUE(succeeds({}, ""));
  EXPECT_FALSE(succeeds({}, "no kernel was analysed"));
  EXPECT_FALSE(succeeds({.errors = {{{}, "crashed", true}}}, ""));
}

} // namespace
} // namespace smemlint::report
