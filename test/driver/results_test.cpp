#include "analysis/codec.h"
#include "analysis/result_cache.h"
#include "smemlint/report/formats.h"
#include "smemlint/report/source_files.h"

#include <gtest/gtest.h>
#include <llvm/Support/FileSystem.h>

namespace smemlint::analysis {
namespace {

Report fullReport() {
  const Witness witness{
      {2, 1, 1},  {64, 2, 1},
      {2, 1, 1},  {1, 0, 0},
      512,        true,
      true,       {kOrigin, {32, 1, 0}},
      -4,         {{"p.rows", 1, 8, 8, Witness::Scalar::Kind::Pointer, UINT64_MAX, 4, true}},
      "/src/a.cu"};
  return {{{"shared-race",
            Severity::Error,
            "a \"quoted\"\tname",
            {"/src/a b.cu", 3, 5},
            "k<1>",
            "tile",
            {{{"/other/b.cuh", 7, 1}, "add a barrier", RelatedPlace::Role::Help}},
            witness,
            {{"insert", {{{"/src/a.cu", 4, 1}, {"/src/a.cu", 4, 3}, "__syncthreads();\n"}}}},
            "f00d"}},
          {{"k<1>", {"/src/a.cu", 1, 17}, KernelStatus::Partial, "why"}},
          {{{"/src/c.cu", 2, 9}, "broken", true}},
          2};
}

TEST(Json, ReadsBackAllThatItWrote) {
  const report::FormatOptions options{.root = "/src"};
  llvm::Expected<Report> read = report::fromJson(report::toJson(fullReport(), options), "/src");
  ASSERT_TRUE(static_cast<bool>(read)) << llvm::toString(read.takeError());
  EXPECT_EQ(encode(UnitResult{*read}), encode(UnitResult{fullReport()}));
}

TEST(Json, SaysWhereAReportIsMalformed) {
  const auto problem = [](std::string_view text) {
    return llvm::toString(report::fromJson(text, "/").takeError());
  };
  EXPECT_EQ(problem(R"({"version": 2})"), "unsupported version at report.version");
  EXPECT_EQ(problem(R"({"version": 1, "findings": [{"rule": "r", "severity": "dire"}]})"),
            "unknown name at report.findings[0].severity");
}

TEST(Sarif, HoldsFixesFingerprintsAndEncodedPaths) {
  const std::string sarif = report::toSarif(fullReport(), {.root = "/src"});
  for (const char *part : {R"("uri": "a%20b.cu")", R"("uri": "file:///other/b.cuh")",
                           R"("smemlint/v1": "f00d")", R"("text": "__syncthreads();\n")"}) {
    EXPECT_NE(sarif.find(part), std::string::npos) << part;
  }
}

TEST(SourceFiles, CountUtf16Units) {
  report::SourceFiles sources;
  sources.add("a", "\xEF\xBB\xBFx\r\n\xC3\xA9\xF0\x9F\x98\x80\xE9y");
  EXPECT_EQ(sources.utf16Column({"a", 1, 4}), 1U);
  EXPECT_EQ(sources.utf16Column({"a", 2, 8}), 5U);
  EXPECT_TRUE(sources.usesCrlf("a"));
}

TEST(Pieces, ACrashSkipsOnlyTheKernelsThatWereLeft) {
  const KernelReport first{"first"};
  const UnitResult result =
      assemble({}, {{.pending = {first, {"second"}, {"third"}}}, {.report = {.kernels = {first}}}},
               "crashed");
  ASSERT_EQ(result.report.kernels.size(), 3U);
  EXPECT_EQ(result.report.kernels[0].status, KernelStatus::Checked);
  EXPECT_EQ(result.report.kernels[2].status, KernelStatus::Skipped);
  ASSERT_EQ(result.report.errors.size(), 1U);
  EXPECT_EQ(result.report.errors[0].message, "the analysis crashed in kernel 'second'");
  EXPECT_TRUE(result.report.errors[0].fatal);
}

TEST(Merge, KeepsTheWorstStatusAndDropsTemplatesThatHaveInstances) {
  const SourceLocation place{"/a.cuh", 1, 1};
  const Report merged = mergeReports({{.kernels = {{"k", place, KernelStatus::Uninstantiated}}},
                                      {.kernels = {{"k<1>", place, KernelStatus::Checked}}},
                                      {.kernels = {{"k<1>", place, KernelStatus::Partial}}}});
  ASSERT_EQ(merged.kernels.size(), 1U);
  EXPECT_EQ(merged.kernels[0].status, KernelStatus::Partial);
}

TEST(KernelGlobs, IgnoreNamespacesArgumentsAndSpaces) {
  for (const char *glob : {"*", "reduce", "b::reduce", "red*", "a::b::reduce<x::T,256>"}) {
    EXPECT_TRUE(kernelMatches(glob, "a::b::reduce<x::T, 256>")) << glob;
  }
  for (const char *glob : {"educe", "a", "T*", "reduce<x::T, 128>", "["}) {
    EXPECT_FALSE(kernelMatches(glob, "a::b::reduce<x::T, 256>")) << glob;
  }
}

TEST(Cache, StaysWithinItsSize) {
  llvm::SmallString<128> folder;
  ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("smemlint-cache", folder));
  const std::string source = folder.str().str() + "/a.cu";
  const auto job = [&](int number) {
    return Job{.request = {.command = {source, "", {"-DN=" + std::to_string(number)}}}};
  };
  ResultCache cache(folder.str().str(), /*maxBytes=*/3500);
  int kept = 0;
  for (int number = 0; number < 10; ++number) {
    cache.store(job(number), {.launches = std::string(900, 'x'), .dependencies = {source}});
  }
  cache.prune();
  for (int number = 0; number < 10; ++number) {
    kept += cache.find(job(number)) ? 1 : 0;
  }
  EXPECT_EQ(kept, 3);
  EXPECT_FALSE(llvm::sys::fs::remove_directories(folder));
}

} // namespace
} // namespace smemlint::analysis
