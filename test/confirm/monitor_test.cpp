// What the harness concludes from the monitor's output.
#include "confirm/experiment.h"
#include "confirm/text.h"

#include <gtest/gtest.h>

#include <map>

namespace smemlint::confirm {
namespace {

using Kind = Verdict::Kind;

std::string finished(const std::string &result, const std::string &event = "") {
  return "smemlint-monitor: " + event + "\nsmemlint-monitor: watched\nsmemlint-repro: result " +
         result + "\nsmemlint-repro: finished\n";
}

/// The finding is on lines 5 and 6, which are sites 1 and 2. The sanitizer sees nothing, and each
/// other tool prints its outputs in turn, and then the last again.
Verdict judge(std::string_view rule, std::map<Tool, std::vector<std::string>> outputs) {
  const std::vector<Stack> sites{{}, {{"a.cu", 5}}, {{"b.h", 1}, {"a.cu", 6}}, {{"a.cu", 9}}};
  return conduct(experimentFor(rule, /*monitored=*/true), {{"a.cu", 5, 6}}, [&](Tool tool, Build) {
    if (isSanitizer(tool)) {
      return confirm::Run{{.output = finished("0") + "========= ERROR SUMMARY: 0 errors\n"}};
    }
    if (!outputs.contains(tool)) {
      throw Unavailable("no PTX");
    }
    std::vector<std::string> &left = outputs[tool];
    confirm::Run run{{.output = left.front()}, sites};
    left.erase(left.begin(), left.begin() + (left.size() > 1 ? 1 : 0));
    return run;
  });
}

TEST(Monitor, NamesItsMethod) {
  const Verdict verdict = judge("out-of-bounds", {{Tool::Monitor, {finished("1", "stray 7 1 0")}}});
  EXPECT_EQ(verdict.kind, Kind::Confirmed);
  EXPECT_EQ(verdict.method, "guard cells");
  EXPECT_EQ(verdict.detail, "guard cells: thread 7 leaves its shared array at a.cu:5");
}

TEST(Monitor, NeedsBothSidesOfARaceOnTheFindingsLines) {
  EXPECT_EQ(judge("shared-race", {{Tool::Monitor, {finished("1", "race 7 1 2")}}}).method,
            "forced delays");
  EXPECT_EQ(judge("shared-race", {{Tool::Monitor, {finished("1", "race 7 1 3")}}}).kind,
            Kind::NotReproduced);
  EXPECT_EQ(judge("shared-race", {{Tool::Monitor, {finished("1", "race 7 1 99")}}}).kind,
            Kind::NotReproduced);
}

TEST(Monitor, CountsPoisonOnlyIfItChangesResultsThatRepeat) {
  const auto kindWith = [](const std::vector<std::string> &zeroed) {
    return judge("uninitialized-read",
                 {{Tool::Monitor, {finished("1", "poisoned 0 1 0")}}, {Tool::Zeroed, zeroed}})
        .kind;
  };
  EXPECT_EQ(kindWith({finished("2")}), Kind::Confirmed);
  EXPECT_EQ(kindWith({finished("1")}), Kind::NotReproduced);
  EXPECT_EQ(kindWith({finished("2"), finished("3")}), Kind::NotReproduced);
  EXPECT_EQ(kindWith({"smemlint-repro: the kernel failed\n"}), Kind::NotReproduced);
}

TEST(Monitor, LeavesExternArraysThatAreMeantToBeOne) {
  const auto kindWith = [](const std::string &separated) {
    return judge("extern-alias", {{Tool::Monitor, {finished("1")}}, {Tool::Separated, {separated}}})
        .kind;
  };
  EXPECT_EQ(kindWith(finished("2")), Kind::Confirmed);
  EXPECT_EQ(kindWith(finished("1")), Kind::NotReproduced);
  EXPECT_EQ(kindWith(finished("2", "poisoned 0 3 0")), Kind::NotReproduced);
}

TEST(Monitor, ComparesAKernelWithItsFixedSource) {
  const auto verdictWith = [](const std::string &fixed) {
    return judge("wrong-result", {{Tool::Monitor, {finished("1")}}, {Tool::Fixed, {fixed}}});
  };
  EXPECT_EQ(verdictWith(finished("2")).detail, "fixed source: the results change");
  EXPECT_EQ(verdictWith(finished("1")).kind, Kind::NotReproduced);
  EXPECT_EQ(verdictWith(finished("2", "expired")).kind, Kind::NotReproduced);
}

TEST(Monitor, CallsNoRunCleanThatItDidNotWatchToTheEnd) {
  EXPECT_EQ(judge("out-of-bounds", {{Tool::Monitor, {finished("1")}}}).detail, "no symptom");
  EXPECT_EQ(judge("out-of-bounds", {{Tool::Monitor, {"smemlint-repro: finished\n"}}}).kind,
            Kind::CouldNotRun);
  EXPECT_EQ(judge("out-of-bounds", {{Tool::Monitor, {finished("1", "expired")}}}).detail,
            "monitor: the watchdog stopped a loop");
  EXPECT_EQ(judge("out-of-bounds", {}).detail, "no symptom; not all was tried: no PTX");
  EXPECT_THROW(judge("extern-alias", {}), Unavailable);
}

TEST(Statement, HoldsAReturnOnlyInItsCode) {
  const std::string source = "if (a)\n  return;\nif (b) { // return\n  f();\n}\n";
  EXPECT_TRUE(returnsAt(source, 1));
  EXPECT_FALSE(returnsAt(source, 3));
  EXPECT_FALSE(returnsAt(source, 0));
  EXPECT_FALSE(returnsAt(source, 99));
}

} // namespace
} // namespace smemlint::confirm
