// The text report, for kernels in states that are quicker to construct than to provoke.

#include "smemlint/report/formats.h"
#include "smemlint/report/overview.h"

#include <gtest/gtest.h>

namespace smemlint::report {
namespace {

using Role = RelatedPlace::Role;

SourceLocation at(unsigned line) { return {"/p/a.cu", line, 1}; }

KernelReport kernel(std::string name, unsigned line, KernelStatus status, std::string reason = {}) {
  return {std::move(name), at(line), status, std::move(reason), true, LaunchSource::Seen};
}

KernelReport proved(std::string name, unsigned line) {
  KernelReport report = kernel(std::move(name), line, KernelStatus::Checked);
  report.proved = true;
  return report;
}

/// Without the closing line.
std::string textOf(const Report &report, bool explainUnproved = false) {
  const std::string text = toText(report, {.root = "/p", .explainUnproved = explainUnproved});
  return text.substr(0, text.size() - summarize(report).size() - 1);
}

TEST(ClosingLine, CountsSourceKernelsThatUseSharedMemoryByTheirWeakestInstance) {
  KernelReport plain = proved("plain", 9);
  plain.usesShared = false;
  KernelReport unknown = kernel("lost", 12, KernelStatus::Skipped);
  unknown.usesShared.reset();
  const Report report{.findings = {{.severity = Severity::Error}, {.severity = Severity::Error}},
                      .kernels = {proved("a<1>", 1), proved("a<2>", 1), proved("b<1>", 3),
                                  kernel("b<2>", 3, KernelStatus::Partial),
                                  kernel("c", 5, KernelStatus::Checked), plain, unknown},
                      .files = 2};
  EXPECT_EQ(summarize(report), "2 files, 4 kernels that use shared memory (1 proved, 1 checked on "
                               "sample inputs, 1 partial, 1 skipped), 2 errors");
  EXPECT_EQ(summarize({.kernels = {plain}, .files = 1}),
            "1 file, 0 kernels that use shared memory, no findings");
}

TEST(Remarks, ShowWhatAProofNeeds) {
  KernelReport report = proved("k", 1);
  EXPECT_EQ(textOf({.kernels = {report}}), "");
  report.conditions = {"cols <= 1024", "a block of 256 threads"};
  EXPECT_EQ(textOf({.kernels = {report}}),
            "a.cu:1:1: remark: kernel 'k' is proved for cols <= 1024 and a block of 256 threads\n");
}

TEST(Remarks, ShowEachLimitOnce) {
  KernelReport report = kernel("k", 1, KernelStatus::Partial, "a size is unknown");
  report.limits = {{"size", at(8), "a size is unknown"}, {"loop", at(4), "trips were left out"}};
  EXPECT_EQ(textOf({.kernels = {report}}),
            "a.cu:1:1: remark: kernel 'k' was only partly checked: a size is unknown\n"
            "a.cu:4:1: note: trips were left out\n");
}

TEST(Remarks, SayWhyAKernelIsNotProvedOnRequest) {
  KernelReport report = kernel("k", 1, KernelStatus::Checked);
  report.unproved = "the solver gave up";
  EXPECT_EQ(textOf({.kernels = {report}}), "");
  EXPECT_EQ(textOf({.kernels = {report}}, true),
            "a.cu:1:1: remark: kernel 'k' is not proved: the solver gave up\n");
}

TEST(Remarks, AreGroupedWhereTheyRepeat) {
  Report report{.errors = {{at(20), "unknown type 'T'"}, {at(21), "unknown type 'T'"}}};
  for (const unsigned line : {1, 2, 3}) {
    report.kernels.push_back(kernel("k" + std::to_string(line), line, KernelStatus::Skipped, "T"));
  }
  EXPECT_EQ(textOf(report),
            "a.cu:20:1: remark: does not compile: unknown type 'T' (and at 1 other place)\n"
            "a.cu:1:1: remark: 3 kernels were skipped: T\n"
            "a.cu:1:1: note: kernel 'k1'\n"
            "a.cu:2:1: note: kernel 'k2'\n"
            "a.cu:3:1: note: kernel 'k3'\n");
}

TEST(Findings, SayWhenTheyRestOnAnInferredLaunch) {
  Report report{.findings = {{.location = at(2), .kernel = "k", .witness = {{.block = {16, 4}}}}},
                .kernels = {kernel("k", 1, KernelStatus::Checked)}};
  const std::string note = "rests on an inferred one, with a block of 16x4 threads";
  EXPECT_EQ(textOf(report).find(note), std::string::npos);
  report.kernels[0].launch = LaunchSource::Inferred;
  EXPECT_NE(textOf(report).find(note), std::string::npos);
}

TEST(Findings, MoveToTheOutermostCallOfTheirOwnAccess) {
  const Finding moved = atCallingPlace({.location = at(1),
                                        .related = {{at(5), "in 'inner'", Role::Caller},
                                                    {at(9), "in 'outer'", Role::Caller},
                                                    {at(2), "other side", Role::Access},
                                                    {at(12), "in 'inner'", Role::Caller}}});
  EXPECT_EQ(moved.location, at(9));
  ASSERT_EQ(moved.related.size(), 4U);
  EXPECT_EQ(moved.related[0].location, at(1));
  EXPECT_EQ(moved.related[1].location, at(5));
}

} // namespace
} // namespace smemlint::report
