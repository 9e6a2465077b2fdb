// What the end-to-end tests cannot arrange: exact findings, and fixes that must be refused.

#include "smemlint/workflow/baseline.h"
#include "smemlint/workflow/ci_formats.h"
#include "smemlint/workflow/config.h"
#include "smemlint/workflow/edits.h"
#include "smemlint/workflow/fixes.h"
#include "smemlint/workflow/suppressions.h"

#include <gtest/gtest.h>
#include <llvm/Support/JSON.h>

namespace smemlint::workflow {
namespace {

const std::string kFile = "/project/a.cu";
const std::vector<std::string> kRules{"shared-race", "warp-race"};

SourceLocation at(unsigned line, unsigned column = 1) { return {kFile, line, column}; }

Finding race(unsigned line, unsigned otherLine = 0) {
  Finding finding{.rule = "shared-race", .location = at(line), .kernel = "k<1>", .variable = "s"};
  if (otherLine != 0) {
    finding.related.push_back({at(otherLine), "read here", RelatedPlace::Role::Access});
  }
  return finding;
}

llvm::Expected<Config> parse(llvm::StringRef text) {
  return parseConfig(text, "/project/c.yaml", kRules);
}

TEST(Config, ReadsEveryKey) {
  const Config config = llvm::cantFail(parse(R"(
checks: ['-*', shared-race]
severities: {warp-race: error}
flags: [-Iinclude, -isystem, ../lib, -DN=4]
kernels:
  - name: sum
    block: [32, 4]
    dynamic-bytes: 0x100
    templates: 'float, 128'
    arguments: {n: -3}
)"));
  EXPECT_EQ(config.checks, "-*,shared-race");
  EXPECT_EQ(config.severities.at("warp-race"), Severity::Error);
  EXPECT_EQ(config.flags, (std::vector<std::string>{"-Iinclude", "-isystem", "../lib", "-DN=4"}));
  const KernelConfig &kernel = config.kernels.at(0);
  EXPECT_EQ(kernel.block, (Dim3{32, 4, 1}));
  EXPECT_EQ(kernel.dynamicBytes, 256U);
  EXPECT_EQ(kernel.templateArguments.at(0), "float, 128");
  EXPECT_EQ(kernel.arguments.at("n"), -3);
  EXPECT_TRUE(llvm::cantFail(parse("# nothing yet\n")).checks.empty());
}

TEST(Config, ErrorsNameTheLineAndTheCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"\nexclud: x", ":2: unknown key 'exclud'; did you mean 'exclude'?"},
      {"kernels:\n- name: k\n  blocks: 1", ":3: unknown key 'blocks'; did you mean 'block'?"},
      {"checks: warp-rase", ":1: unknown rule 'warp-rase'; did you mean 'warp-race'?"},
      {"severities: {warp-race: eror}", ":1: unknown severity 'eror'; did you mean 'error'?"},
      {"flags: a\nflags: b", ":2: 'flags' is given twice"},
      {"kernels: {name: k, block: [64, 32]}", "1 to 1024 threads"},
      {"kernels: {name: k, dynamic-bytes: -1}", "expected a non-negative integer, not '-1'"},
      {"kernels: {block: 32}", "a kernel needs a 'name'"},
      {"kernels: {name: 'k*', templates: int}", "plain name"},
      {"exclude: '[z'", "bad pattern '[z'"},
      {"exclude: *.cu", "needs quotes"},
      {"?\n%", "c.yaml: not valid YAML"},
      {"- checks", "expected 'key: value' pairs"},
      {"\nflags: [a, b", "c.yaml:2: "},
      {"flags: a\n---\nflags: b", "one YAML document"},
      {std::string("f\0l\0", 4), "not UTF-8"},
      {"flags: " + std::string(100000, '['), "expected a single value"},
      {std::string(17 << 20, ' '), "limited to 16 MiB"}};
  for (const auto &[text, expected] : cases) {
    const std::string message = llvm::toString(parse(text).takeError());
    EXPECT_NE(message.find(expected), std::string::npos) << expected << " in: " << message;
  }
}

TEST(Config, ExcludesFilesAndFolders) {
  const Config config =
      llvm::cantFail(parse("exclude: [vendor/, src/old, '*.gen.cu', '**/t/x.cu']"));
  for (const char *path :
       {"vendor/a.cu", "lib/vendor/b/a.cu", "src/old/a.cu", "src/a.gen.cu", "t/x.cu", "a/t/x.cu"}) {
    EXPECT_TRUE(config.excluded.contains(std::string("/project/") + path)) << path;
  }
  for (const char *path :
       {"/project/vendors/a.cu", "/project/lib/src/old/a.cu", "/project2/vendor/a.cu"}) {
    EXPECT_FALSE(config.excluded.contains(path)) << path;
  }
}

bool isSuppressed(const std::string &text, const Finding &finding) {
  const Buffers buffers{{kFile, text}};
  Report report{.findings = {finding}};
  Suppressions(kRules, buffers).apply(report);
  return report.findings.empty();
}

TEST(Suppressions, CoverEitherSideOfARace) {
  EXPECT_TRUE(isSuppressed("a; // NOLINT\nb;", race(1, 2)));
  EXPECT_TRUE(isSuppressed("a;\r\nb; /* NOLINT(other, *-race): why */", race(1, 2)));
  EXPECT_TRUE(isSuppressed("// NOLINTNEXTLINE(shared-race)\nb;", race(2)));
  EXPECT_TRUE(isSuppressed("// NOLINTBEGIN(shared-race)\nb;\n// NOLINTEND(shared-race)", race(2)));
}

TEST(Suppressions, CoverNothingElse) {
  EXPECT_FALSE(isSuppressed("a; // NOLINT(warp-race)", race(1)));
  EXPECT_FALSE(isSuppressed("a; // NOLINT(shared-race", race(1)));
  EXPECT_FALSE(isSuppressed("a; // NOLINTNEXTLINE", race(1)));
  EXPECT_FALSE(isSuppressed("puts(\"// NOLINT\");", race(1)));
  EXPECT_FALSE(isSuppressed("// NOLINTBEGIN\n// NOLINTEND\nb;", race(3)));
  EXPECT_FALSE(isSuppressed("// NOLINTBEGIN(shared-race)\nb;\n// NOLINTEND(warp-race)", race(2)));
}

size_t newFindings(const std::string &oldText, std::vector<Finding> old, const std::string &text,
                   std::vector<Finding> now) {
  Baseline baseline;
  llvm::cantFail(
      baseline.read(toBaselineFile({std::move(old)}, {"/project", {{kFile, oldText}}}), "b"));
  Report report{std::move(now)};
  baseline.removeKnownFindings(report, {"/project", {{kFile, text}}});
  return report.findings.size();
}

TEST(Baseline, SurvivesMovedAndReformattedLines) {
  EXPECT_EQ(newFindings("a = b;\nc;", {race(1, 2)}, "\n  a=b; // why\r\n\nc;", {race(2, 4)}), 0U);
}

TEST(Baseline, DoesNotHideACopyOrAnotherAccess) {
  EXPECT_EQ(newFindings("a;", {race(1)}, "a;\na;", {race(1), race(2)}), 1U);
  EXPECT_EQ(newFindings("a;\nb;\nc;", {race(1, 2)}, "a;\nb;\nc;", {race(1, 3)}), 1U);
}

TEST(CiFormats, KeepTextAsText) {
  const Report report{{{.rule = "shared-race",
                        .message = "s[i % 2]\r\n::error::\"\xff",
                        .location = {"/project/a,b:c.cu", 3, 5}}}};
  EXPECT_EQ(toGithub(report, "/project"),
            "::warning file=a%2Cb%3Ac.cu,line=3,col=5,title=smemlint (shared-race)::"
            "s[i %25 2]\xEF\xBF\xBD%0A::error::\"\xEF\xBF\xBD\n");
  const auto gitlab = llvm::cantFail(llvm::json::parse(toGitlab(report, "/project")));
  EXPECT_EQ(gitlab.getAsArray()->front().getAsObject()->getString("description"),
            "s[i % 2]\r\n::error::\"\xEF\xBF\xBD");
}

Edit insertion(unsigned line, std::string text) { return {at(line), at(line), std::move(text)}; }

TEST(Edits, KeepLineEndsAndBytes) {
  const Edit barrier = insertion(2, "sync;\n");
  EXPECT_EQ(applyEdits({barrier, barrier}, {{kFile, "a; // \xe9\r\nb;"}})->at(kFile),
            "a; // \xe9\r\nsync;\r\nb;");
}

TEST(Edits, RefuseOverlapsAndPlacesOutsideTheFile) {
  const Buffers buffers{{kFile, "abcdef\n"}};
  EXPECT_FALSE(applyEdits({{at(1, 1), at(1, 4), "x"}, {at(1, 3), at(1, 5), "y"}}, buffers));
  EXPECT_FALSE(applyEdits({insertion(3, "x")}, buffers));
  EXPECT_FALSE(applyEdits({{at(1, 9), at(1, 9), "x"}}, buffers));
}

/// Whether inserting a line above a race at line 2 passes, if it changes the report to `after`.
bool passes(const Report &after, const KernelReport &kernel = {"k<1>", at(1)},
            bool needsProof = false) {
  Finding finding = race(2, 1);
  finding.fixes = {{"add a barrier", {insertion(2, "sync;\n")}, needsProof}};
  const Report before{{finding, race(3)}, {kernel}};
  const Reanalyse reanalyse = [&](const std::set<std::string> & /*files*/, const Buffers &patches) {
    return patches.empty() ? before : after;
  };
  return FixVerifier(reanalyse, {{kFile, "a;\nb;\nc;\n"}}).verify(finding).has_value();
}

TEST(Fixes, PassOnlyIfTheFindingGoesAndNothingGetsWorse) {
  const KernelReport checked{"k<1>", at(1)};
  EXPECT_TRUE(passes({{race(4)}, {checked}}));
  EXPECT_FALSE(passes({{race(3, 1), race(4)}, {checked}}));
  EXPECT_FALSE(passes({{race(1), race(4)}, {checked}}));
  EXPECT_FALSE(passes({{{.rule = "divergent-barrier", .location = at(2)}}, {checked}}));
  EXPECT_FALSE(passes({{}, {{"k<1>", at(1), KernelStatus::Partial}}}));
  EXPECT_FALSE(passes({{}, {}}));
  EXPECT_FALSE(passes({{}, {checked}, {{at(2), "unknown name"}}}));
}

TEST(Fixes, KeepAProofAndGetOneWhereTheyGuess) {
  const KernelReport sampled{"k<1>", at(1)};
  const KernelReport proved{.name = "k<1>", .location = at(1), .proved = true};
  KernelReport conditional = proved;
  conditional.conditions = {"n <= 64"};
  EXPECT_TRUE(passes({{}, {proved}}, conditional));
  EXPECT_FALSE(passes({{}, {sampled}}, proved));
  EXPECT_FALSE(passes({{}, {conditional}}, proved));
  EXPECT_TRUE(passes({{}, {proved}}, sampled, /*needsProof=*/true));
  EXPECT_FALSE(passes({{}, {sampled}}, sampled, /*needsProof=*/true));
}

} // namespace
} // namespace smemlint::workflow
