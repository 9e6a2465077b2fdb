#include "confirm/ptx/instruction.h"
#include "confirm/ptx/rewrite.h"
#include "confirm/text.h"

#include <gtest/gtest.h>

namespace smemlint::confirm::ptx {
namespace {

Module sample() { return parseModule(readFile(LOGS "/../kernel.ptx")); }

size_t occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != text.npos; at = text.find(part, at + 1)) {
    ++count;
  }
  return count;
}

std::string spell(const Places &places) {
  std::string text;
  for (const auto &[path, line] : places) {
    text += path + ":" + std::to_string(line) + " ";
  }
  return text;
}

TEST(PtxModule, SplitsFunctionsFromInitialisersAndSections) {
  std::vector<std::string> functions;
  for (const Statement &statement : sample()) {
    if (statement.kind == Statement::Kind::Function) {
      functions.push_back(nameOf(statement) + (isKernel(statement) ? "!" : ""));
    }
  }
  EXPECT_EQ(functions, (std::vector<std::string>{"helper", "kernel!", "smemlint_repro_search!"}));
  const std::string text = print(sample());
  EXPECT_EQ(print(parseModule(text)), text);
  EXPECT_TRUE(contains(text, "table[2] = {1, 2};"));
}

TEST(PtxInstruction, DescribesAccessesThatMayBeShared) {
  const Access store = *Instruction("@!%p2 st.shared::cta.v2.f32 [tile+8], {%f1, %f2};").access();
  EXPECT_EQ(std::tie(store.bytes, store.base, store.offset), std::tuple(8U, "tile", "8"));
  EXPECT_FALSE(store.loads || store.generic);
  const Access atomic = *Instruction("atom.add.noftz.f16x2 %r1, [%rd1], %r2;").access();
  EXPECT_EQ(std::tie(atomic.bytes, atomic.kind), std::tuple(4U, Access::Kind::StrongWrite));
  EXPECT_TRUE(atomic.loads && atomic.generic);
  for (const char *text : {"ld.global.u32 %r1, [%rd1];", "ld.param.b32 %r1, [result+0];",
                           "st.shared::cluster.u32 [%r1], 0;", "st.u32 [%SP+4], 0;", "ld", ""}) {
    EXPECT_FALSE(Instruction(text).access()) << text;
  }
}

TEST(PtxRewrite, FollowsABulkCopyUntilAWaitIsOver) {
  Module module = parseModule(R"(.entry k() {
    cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%r1], [%rd1, {0, 0}], [%r2];
    cp.async.bulk.global.shared::cta.bulk_group [%rd2], [%r1], 64;
    { mbarrier.try_wait.parity.shared.b64 %p1, [%r2], 0; } })");
  EXPECT_EQ(tensorRankOf(module), 2U);
  EXPECT_EQ(instrument(module, {}).size(), 2U);
  EXPECT_TRUE(contains(print(module), "(%smemlint_address, 1, 16, 4, 0); }\ncp.async.bulk.tensor"));
  EXPECT_TRUE(contains(print(module), "[%r2], 0;\n call smemlint_monitor_waited"));
}

TEST(PtxRewrite, TellsALockFromOtherAtomics) {
  const auto locks = [](const std::string &name, const std::string &body) {
    return takesLock(parseModule(".entry " + name + "() { " + body + " }"));
  };
  EXPECT_TRUE(locks("k", "atom.shared.cas.b32 %r1, [%r2], 0, 1; membar.cta;"));
  EXPECT_TRUE(locks("k", "atom.exch.acquire.cta.b32 %r1, [%rd1], 1;"));
  EXPECT_FALSE(locks("k", "atom.shared.cas.b32 %r1, [%r2], 0, 1; bar.sync 0;"));
  EXPECT_FALSE(locks("k", "atom.global.cas.b32 %r1, [%rd1], 0, 1; membar.gl;"));
  EXPECT_FALSE(locks("smemlint_monitor_access", "atom.exch.b64 %rd1, [%rd2], 1; membar.cta;"));
}

TEST(PtxInstruction, TellsBarriersOfTheWholeBlockFromOthers) {
  for (const char *text :
       {"bar.sync \t0;", "barrier.sync.aligned 1;", "bar.red.or.pred %p1, 0, %p2;"}) {
    EXPECT_TRUE(Instruction(text).isBlockBarrier()) << text;
  }
  for (const char *text :
       {"bar.sync 1, 64;", "bar.arrive 1, 64;", "bar.warp.sync -1;", "barrier.cluster.wait;",
        "membar.cta;", "st.release.cta.u32 [%rd1], 1;"}) {
    EXPECT_FALSE(Instruction(text).isBlockBarrier()) << text;
    EXPECT_TRUE(Instruction(text).mayRelease()) << text;
  }
  EXPECT_FALSE(Instruction("atom.shared.add.u32 %r1, [%r2], 1;").mayRelease());
}

TEST(PtxRewrite, PlacesEachSiteWithItsCallers) {
  Module module = sample();
  const std::vector<Places> sites = instrument(module, [](const Place &) { return false; });
  ASSERT_EQ(sites.size(), 5U);
  EXPECT_EQ(spell(sites[1]), "source//a.cu:3 source//a.cu:9 ");
  EXPECT_EQ(spell(sites[3]), "b.h:20 source//a.cu:8 ");
  EXPECT_TRUE(contains(print(module),
                       "@!%p2 call smemlint_monitor_access, (%smemlint_address, 3, 8, 1, 0);"));
}

TEST(PtxRewrite, GuardsAndClaimsOnlyTheArraysThatAKernelReaches) {
  Module module = sample();
  instrument(module, [](const Place &) { return false; });
  const std::string text = print(module);
  EXPECT_EQ(occurrences(text, ".b8 tile["), 1U);
  EXPECT_TRUE(contains(text, ".shared .align 4 .b8 tile[2304];"));
  EXPECT_TRUE(contains(text, "count;\nmov.u32 %smemlint_bytes, 4;"));
  EXPECT_TRUE(contains(text, "first;\nmov.u32 %smemlint_bytes, %dynamic_smem_size;"));
  EXPECT_FALSE(contains(text, "%smemlint_begin, unused"));
  EXPECT_FALSE(contains(text, "debug"));
}

TEST(PtxRewrite, MarksOnlyTheBranchesOfAReturnStatement) {
  Module module = sample();
  instrument(module, [](const Place &place) { return place.line <= 9; });
  EXPECT_EQ(occurrences(print(module), "smemlint_monitor_return"), 1U);
  EXPECT_TRUE(contains(print(module), "@%p1 call smemlint_monitor_return"));
}

TEST(PtxRewrite, ConfinesTheUsersKernelsToOneClusterAndOneDeadline) {
  Module module = sample();
  confine(module, {{5, 0, 0}, {2, 1, 1}}, std::chrono::seconds(3));
  const std::string text = print(module);
  EXPECT_TRUE(
      contains(text, "%smemlint_index, 4;\nsetp.ge.u32 %smemlint_other, %smemlint_index, 2;"));
  EXPECT_EQ(occurrences(text, "%ctaid.x"), 1U);
  EXPECT_EQ(occurrences(text, "trap;"), 1U);
  EXPECT_TRUE(contains(text, "%smemlint_deadline, 3000000000;"));
}

TEST(PtxRewrite, SeparatesExternArraysWhereAKernelHasTwo) {
  Module module = sample();
  EXPECT_TRUE(separateExternArrays(module, 640));
  EXPECT_TRUE(contains(print(module), "\n.shared .align 16 .b8 second[640];"));
  Module single = parseModule(".extern .shared .b8 a[]; .entry k() { mov.u32 %r1, a; }");
  EXPECT_FALSE(separateExternArrays(single, 640));
}

} // namespace
} // namespace smemlint::confirm::ptx
