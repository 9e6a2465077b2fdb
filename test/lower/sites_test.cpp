#include "lowering.h"

namespace smemlint::lower {
namespace {

/// The kernel passes `float s[2][4]` to `@f` at line 12, and returns at line 13.
Program withCallee(const std::string &description, const SourceFacts &options = {}) {
  return lower(R"(
    @s = addrspace(3) global [2 x [4 x float]] undef, !dbg !20
    define void @f(ptr %p) !dbg !11 {
      store float 0.0, ptr %p, !dbg !DILocation(line: 2, column: 3, scope: !11)
      ret void
    }
    define ptx_kernel void @k() !dbg !10 {
      call void @f(ptr addrspacecast (ptr addrspace(3) @s to ptr)), !dbg !DILocation(line: 12, column: 5, scope: !10)
      ret void, !dbg !DILocation(line: 13, column: 5, scope: !10)
    }
    !llvm.dbg.cu = !{!0}
    !llvm.module.flags = !{!1}
    !0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !2, emissionKind: FullDebug)
    !1 = !{i32 2, !"Debug Info Version", i32 3}
    !2 = !DIFile(filename: "../src/a.cu", directory: "/project/build")
    !3 = !DIFile(filename: "/lib/cub.cuh", directory: "/project/build")
    !4 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
    !5 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !4, size: 64)
    !6 = !DISubroutineType(types: !{null, !5})
    !7 = !DICompositeType(tag: DW_TAG_class_type, name: "BlockScan<int>", scope: !DINamespace(name: "cub", scope: null))
    !8 = !DICompositeType(tag: DW_TAG_array_type, baseType: !4, size: 256, elements: !{!DISubrange(count: 2), !DISubrange(count: 4)})
    !20 = !DIGlobalVariableExpression(var: !21, expr: !DIExpression())
    !21 = distinct !DIGlobalVariable(name: "tile", file: !2, line: 11, type: !8)
    !10 = distinct !DISubprogram(name: "k", file: !2, line: 10, type: !6, spFlags: DISPFlagDefinition, unit: !0)
    !11 = distinct !DISubprogram(line: 1, type: !6, spFlags: DISPFlagDefinition, unit: !0, )" +
                   description + ")",
               options);
}

constexpr const char *kUsersHelper = R"(name: "fill", file: !2)";

TEST(Sites, HoldTheChainOfInlinedCalls) {
  const Program program = withCallee(R"(name: "fill", file: !3)");
  const Site &site = program.siteOf(0);
  ASSERT_EQ(site.frames.size(), 2U);
  EXPECT_EQ(site.frames[0].function, "fill");
  EXPECT_EQ(site.frames[0].location, (SourceLocation{"/lib/cub.cuh", 2, 3}));
  EXPECT_EQ(site.userLocation(), (SourceLocation{"/project/src/a.cu", 12, 5}));
  EXPECT_EQ(program.instructions[0].argumentCall, kNone);
}

TEST(Sites, AnArrayHandedToTheUsersFunctionRemembersTheCall) {
  const Program program = withCallee(kUsersHelper);
  EXPECT_EQ(program.sites.at(program.instructions.at(0).argumentCall).userLocation().line, 12U);
}

TEST(Sites, AMethodOfACubClassIsACollective) {
  const Program program = withCallee(R"(name: "InclusiveSum", scope: !7, file: !3)");
  ASSERT_EQ(program.instructions.size(), 2U);
  EXPECT_EQ(program.instructions[0].op, Op::CollectiveBegin);
  EXPECT_EQ(program.siteOf(1).collective, program.instructions[0].site);
}

TEST(Sites, ItsConstructorIsNot) {
  const Program program = withCallee(R"(name: "BlockScan", scope: !7, file: !3)");
  ASSERT_EQ(program.instructions.size(), 1U);
  EXPECT_EQ(program.siteOf(0).collective, kNone);
}

TEST(Sites, OnlyExplicitReturnsAreMarked) {
  SourceFacts options;
  EXPECT_TRUE(all(withCallee(kUsersHelper, options), Op::KernelReturn).empty());
  options.kernelReturns.insert({"/project/src/a.cu", 13, 5});
  EXPECT_EQ(all(withCallee(kUsersHelper, options), Op::KernelReturn).size(), 1U);
}

TEST(Sites, VariablesHaveTheirSourceNamesAndTypes) {
  const Program program = withCallee(kUsersHelper);
  const Object &tile = program.objects.at(0);
  EXPECT_EQ(tile.name, "tile");
  EXPECT_EQ(tile.declaration.line, 11U);
  const Type &row = program.types.at(program.types.at(tile.type).element);
  EXPECT_EQ(row.name, "float[4]");
  EXPECT_EQ(row.bytes, 16U);
}

} // namespace
} // namespace smemlint::lower
