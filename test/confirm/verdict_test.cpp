// The logs are what compute-sanitizer 2026.1 (one of them 2025.3) printed on an H200.
#include "confirm/experiment.h"
#include "confirm/text.h"

#include <gtest/gtest.h>

namespace smemlint::confirm {
namespace {

using Kind = Verdict::Kind;

std::string log(const std::string &name) { return readFile(LOGS "/" + name + ".log"); }

ProcessResult finished(const std::string &name) {
  return {.output = "smemlint-repro: finished\n" + log(name)};
}

ProcessResult faulted(const std::string &name) {
  return {.status = 1,
          .output = "smemlint-repro: the kernel failed: unspecified launch failure\n" + log(name)};
}

std::vector<LineRange> linesOf(const std::string &file, const std::vector<unsigned> &numbers) {
  std::vector<LineRange> lines;
  lines.reserve(numbers.size());
  for (const unsigned number : numbers) {
    lines.push_back({file, number, number});
  }
  return lines;
}

/// The experiment must ask for exactly these runs.
Verdict judge(std::string_view rule, const std::vector<LineRange> &lines,
              const std::vector<ProcessResult> &runs) {
  size_t made = 0;
  Verdict verdict = conduct(experimentFor(rule), lines,
                            [&](Tool, Build) { return confirm::Run{runs.at(made++)}; });
  EXPECT_EQ(made, runs.size());
  return verdict;
}

void expectVerdict(const Verdict &verdict, Kind kind, const std::string &detail) {
  EXPECT_EQ(verdict.kind, kind);
  EXPECT_EQ(verdict.detail, detail);
}

TEST(Verdict, ConfirmsARaceBetweenTheFindingsLines) {
  const std::string file = "gemm-double-buffer.bad.cu";
  expectVerdict(judge("shared-race", linesOf(file, {18, 21}), {finished("races-in-lambdas")}),
                Kind::Confirmed,
                "racecheck: read-write race at " + file + ":18 and " + file + ":21");
}

TEST(Verdict, NeedsBothSidesOfARace) {
  const ProcessResult run = finished("races-in-lambdas");
  const Verdict verdict =
      judge("shared-race", linesOf("gemm-double-buffer.bad.cu", {18, 30}), {run, run, run});
  EXPECT_EQ(verdict.kind, Kind::NotReproduced);
  EXPECT_TRUE(verdict.detail.starts_with("only on other lines: ")) << verdict.detail;
}

TEST(Verdict, NeedsTheSameFile) {
  const ProcessResult run = finished("races-in-lambdas");
  EXPECT_EQ(judge("shared-race", linesOf("buffer.bad.cu", {18, 21}), {run, run, run}).kind,
            Kind::NotReproduced);
}

TEST(Verdict, FollowsARaceInALibraryToTheUsersCall) {
  expectVerdict(judge("cub-storage-reuse", linesOf("cub.bad.cu", {4}),
                      {finished("races-in-cub"), finished("hazards-in-cub")}),
                Kind::Confirmed, "racecheck: RAW hazard at cub.bad.cu:4 and cub.bad.cu:4");
}

TEST(Verdict, TriesADebugBuildWhereTheOptimiserHidesARace) {
  const std::string file = "cluster-allreduce.bad.cu";
  expectVerdict(judge("shared-race", linesOf(file, {16, 18}),
                      {finished("no-races"), finished("hazards-in-debug-build")}),
                Kind::Confirmed,
                "racecheck, -G: WAR hazard at " + file + ":16 and " + file + ":18");
}

TEST(Verdict, ReadsAnOlderSanitizerAndSkipsHostFrames) {
  const RunLog parsed = parseRunLog(log("hazards-2025.3"));
  ASSERT_EQ(parsed.symptoms.size(), 3U);
  ASSERT_EQ(parsed.symptoms[0].accesses.size(), 2U);
  ASSERT_EQ(parsed.symptoms[0].accesses[1].size(), 1U);
  EXPECT_EQ(parsed.symptoms[0].accesses[1][0].line, 9U);
}

TEST(Verdict, KeepsEvidenceFromARunThatHitTheLimit) {
  const std::string text = log("hazards-in-header");
  const std::vector<LineRange> lines = linesOf("async-copy-barrier-without-wait.bad.cu", {12, 20});
  const ProcessResult whole{.timedOut = true, .output = text.substr(0, text.find("Current Value"))};
  EXPECT_EQ(judge("async-copy-race", lines, {whole}).kind, Kind::Confirmed);
  const ProcessResult half{.timedOut = true, .output = text.substr(0, text.find("Read Thread"))};
  EXPECT_EQ(judge("async-copy-race", lines, {half, half}).kind, Kind::CouldNotRun);
}

TEST(Verdict, ConfirmsAnOverrunAtTheCallOfAHelper) {
  expectVerdict(judge("array-argument", linesOf("helper-overruns-argument.bad.cu", {10}),
                      {faulted("overrun-in-helper")}),
                Kind::Confirmed,
                "memcheck: Invalid __shared__ write of size 8 bytes at "
                "helper-overruns-argument.bad.cu:10");
}

TEST(Verdict, TellsMisalignmentFromAnOverrun) {
  const std::vector<LineRange> lines = linesOf("doubles-in-byte-buffer.bad.cu", {23});
  const ProcessResult run = faulted("misaligned");
  EXPECT_EQ(judge("misaligned-access", lines, {run}).kind, Kind::Confirmed);
  EXPECT_EQ(judge("out-of-bounds", lines, {run, run}).kind, Kind::CouldNotRun);
}

TEST(Verdict, TakesNoGlobalFaultForASharedOne) {
  const ProcessResult run = faulted("global-fault");
  const Verdict verdict = judge("dynamic-size-too-small", {}, {run, run});
  EXPECT_EQ(verdict.kind, Kind::CouldNotRun);
  EXPECT_TRUE(contains(verdict.detail, "Invalid __global__ read")) << verdict.detail;
}

TEST(Verdict, PlacesAHoistedReadWithADebugBuild) {
  const std::vector<LineRange> lines = linesOf("accumulator-never-zeroed.bad.cu", {11});
  EXPECT_EQ(judge("uninitialized-read", lines,
                  {finished("uninitialized"), finished("uninitialized-in-debug-build")})
                .kind,
            Kind::Confirmed);
  expectVerdict(judge("uninitialized-read", lines, {finished("no-errors")}), Kind::NotReproduced,
                "no symptom");
}

TEST(Verdict, ConfirmsADivergentBarrier) {
  expectVerdict(
      judge("divergent-barrier", linesOf("div1.bad.cu", {2}), {faulted("divergent-barrier")}),
      Kind::Confirmed,
      "synccheck: Barrier error detected. Divergent thread(s) in warp at div1.bad.cu:2");
}

TEST(Verdict, CountsARefusedLaunchOnce) {
  const RunLog parsed = parseRunLog(log("launch-refused"));
  ASSERT_EQ(parsed.symptoms.size(), 1U);
  EXPECT_EQ(parsed.symptoms[0].kind, Symptom::Kind::LaunchRefused);
}

TEST(Verdict, CallsNoUnfinishedRunClean) {
  const auto kindAfter = [](const ProcessResult &run) {
    return judge("divergent-barrier", {}, {run}).kind;
  };
  EXPECT_EQ(kindAfter(finished("no-errors")), Kind::NotReproduced);
  EXPECT_EQ(kindAfter({.output = log("no-errors")}), Kind::CouldNotRun);
  EXPECT_EQ(kindAfter({.output = "smemlint-repro: finished\n"}), Kind::CouldNotRun);
  EXPECT_EQ(kindAfter({.status = 139}), Kind::CouldNotRun);
}

TEST(Verdict, CallsNoPartOfAFaultyLogClean) {
  const std::string text = log("races-in-lambdas");
  const auto isClean = [](const std::string &output) {
    const Verdict verdict = conduct(experimentFor("shared-race"), {}, [&](Tool, Build) {
      return confirm::Run{{.output = "smemlint-repro: finished\n" + output}};
    });
    return verdict.detail == "no symptom";
  };
  EXPECT_TRUE(isClean(log("no-races")));
  for (size_t length = 0; length < text.size(); ++length) {
    ASSERT_FALSE(isClean(text.substr(0, length))) << length;
  }
  EXPECT_FALSE(isClean(text.substr(text.find("========= RACECHECK SUMMARY"))));
}

TEST(Verdict, CallsNoLogInAnUnknownFormatClean) {
  const ProcessResult run{.output = "smemlint-repro: finished\n"
                                    "========= Something new is wrong\n"
                                    "========= ERROR SUMMARY: 1 error\n"};
  EXPECT_EQ(judge("divergent-barrier", {}, {run}).kind, Kind::CouldNotRun);
}

TEST(Verdict, ReadsTheFramesOfOlderReleases) {
  const ProcessResult race{
      .output = "========= ERROR: Race reported between Write access at 0x00000250 in "
                "/src/a.cu:7:ns::k(int*)\n"
                "=========     and Read access at 0x2b0 in /src/a.cu:9:ns::k(int*) [8 hazards]\n"};
  expectVerdict(judge("shared-race", linesOf("a.cu", {7, 9}), {race}), Kind::Confirmed,
                "racecheck: read-write race at a.cu:7 and a.cu:9");
  const ProcessResult overrun{.output = "========= Invalid __shared__ write of size 4 bytes\n"
                                        "=========     at 0x70 in /src/a.h:3:fill(int *)\n"
                                        "=========     Device Frame:/src/a.cu:12:k() [0x30]\n"};
  expectVerdict(judge("array-argument", linesOf("a.cu", {12}), {overrun}), Kind::Confirmed,
                "memcheck: Invalid __shared__ write of size 4 bytes at a.cu:12");
}

TEST(Verdict, DoesNotRunAgainWhatDidNotEnd) {
  expectVerdict(judge("out-of-bounds", {}, {{.timedOut = true}}), Kind::CouldNotRun,
                "memcheck: stopped at the time limit");
}

TEST(Verdict, ListsHazardsWhereTheSummaryComesTooLate) {
  const ProcessResult listing{.timedOut = true, .output = log("hazards-in-cub")};
  EXPECT_EQ(
      judge("cub-storage-reuse", linesOf("cub.bad.cu", {4}), {{.timedOut = true}, listing}).kind,
      Kind::Confirmed);
}

TEST(Verdict, TriesEveryToolOnALaunchWithNoFinding) {
  const ProcessResult clean = finished("no-errors");
  EXPECT_EQ(judge("launch", {}, std::vector(7, clean)).kind, Kind::NotReproduced);
  EXPECT_EQ(judge("launch", {}, {clean, clean, clean, clean, finished("races-in-cub")}).kind,
            Kind::Confirmed);
}

TEST(Statement, ReachesItsLastLine) {
  const std::string source = "a = 1; // one\r\nasm(\"x;\"\n  :: \"r\"(a));\nb = 2;\n";
  EXPECT_EQ(statementAt("dir/a.cu", source, 1).last, 1U);
  EXPECT_EQ(statementAt("dir/a.cu", source, 2).last, 3U);
  EXPECT_EQ(statementAt("dir/a.cu", source, 99).last, 99U);
  EXPECT_EQ(statementAt("dir/a.cu", source, 2).file, "a.cu");
}

} // namespace
} // namespace smemlint::confirm
