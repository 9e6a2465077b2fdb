#include "lowering.h"

namespace smemlint::lower {
namespace {

/// A kernel in which %t is `float t[4][8]` in shared memory and %e is `&t[i][j]`.
Program withTile(const std::string &code) {
  return lower(R"(
    @t = addrspace(3) global [4 x [8 x float]] undef, align 4
    !0 = !{i64 0, i64 4, !1}
    !1 = !{!2, !2, i64 0}
    !2 = !{!"float", !3, i64 0}
    !3 = !{!"root"}
    define ptx_kernel void @k(i64 %i, i64 %j, ptr %p) {
      %local = alloca {float, float, float, float}, align 16
      %t = addrspacecast ptr addrspace(3) @t to ptr
      %row = getelementptr [4 x [8 x float]], ptr %t, i64 0, i64 %i
      %e = getelementptr [8 x float], ptr %row, i64 0, i64 %j
    )" + code + "\nret void\n}");
}

std::vector<uint64_t> extentsOfStore(const std::string &code) {
  const Instruction store = all(withTile(code), Op::Store).at(0);
  std::vector<uint64_t> extents;
  extents.reserve(store.subscripts.size());
  for (const Subscript &subscript : store.subscripts) {
    extents.push_back(subscript.extent);
  }
  return extents;
}

TEST(Subscripts, BindTheElementAndItsParts) {
  const std::vector<uint64_t> both{4, 8};
  EXPECT_EQ(extentsOfStore("store float 0.0, ptr %e"), both);
  EXPECT_EQ(extentsOfStore("%h = getelementptr i16, ptr %e, i64 1\nstore i16 0, ptr %h"), both);
}

TEST(Subscripts, DoNotBindFlatOrWiderAccesses) {
  EXPECT_TRUE(
      extentsOfStore("%f = getelementptr float, ptr %e, i64 %j\nstore float 0.0, ptr %f").empty());
  EXPECT_TRUE(
      extentsOfStore("%f = getelementptr float, ptr %e, i64 -1\nstore float 0.0, ptr %f").empty());
  EXPECT_TRUE(extentsOfStore("store double 0.0, ptr %e").empty());
}

TEST(Subscripts, AConstantPastTheRowIsKept) {
  const Instruction store = all(withTile(R"(store float 0.0, ptr getelementptr ([8 x float],
    ptr addrspacecast (ptr addrspace(3) @t to ptr), i64 0, i64 8))"),
                                Op::Store)
                                .at(0);
  ASSERT_EQ(store.subscripts.size(), 1U);
  EXPECT_EQ(store.subscripts[0].index, Operand::constant(8));
}

std::string copyOut(const std::string &note) {
  return "call void @llvm.memcpy.p0.p0.i64(ptr align 16 %local, ptr align 4 %e, i64 16, i1 false)" +
         note +
         "\n%v = load {float, float, float, float}, ptr %local\n"
         "store {float, float, float, float} %v, ptr %p";
}

TEST(Alignment, AVectorCopiedThroughACastIsOneAlignedAccess) {
  const std::vector<Instruction> loads = accesses(withTile(copyOut(", !tbaa.struct !0")), Op::Load);
  ASSERT_EQ(loads.size(), 1U);
  EXPECT_EQ(loads[0].results.size(), 4U);
  EXPECT_EQ(loads[0].alignment, 16U);
}

TEST(Alignment, MemcpyNeedsNoMoreThanItIsGiven) {
  const std::vector<Instruction> loads = accesses(withTile(copyOut("")), Op::Load);
  ASSERT_EQ(loads.size(), 4U);
  EXPECT_EQ(loads[0].alignment, 4U);
  EXPECT_TRUE(loads[0].subscripts.empty());
}

TEST(Alignment, AScalarNeedsItsSizeWhateverClangKnows) {
  EXPECT_EQ(all(withTile("store float 0.0, ptr %e, align 16"), Op::Store).at(0).alignment, 4U);
  EXPECT_EQ(all(withTile("store double 0.0, ptr %e, align 4"), Op::Store).at(0).alignment, 8U);
}

TEST(Accesses, NoneIsForwardedMergedOrDropped) {
  const Program program =
      withTile("store float 0.0, ptr %e\nstore float 0.0, ptr %e\n%v = load float, ptr %e");
  EXPECT_EQ(accesses(program, Op::Store).size(), 2U);
  EXPECT_EQ(accesses(program, Op::Load).size(), 1U);
}

TEST(Accesses, CudaAtomicsAreRelaxed) {
  const std::vector<Instruction> atomics = all(withTile(R"(
    atomicrmw add ptr %e, i32 1 seq_cst
    cmpxchg ptr %e, i32 5, i32 6 acquire monotonic)"),
                                               Op::Atomic);
  ASSERT_EQ(atomics.size(), 2U);
  EXPECT_EQ(atomics[0].flags, 0);
  EXPECT_EQ(atomics[1].flags, kAcquire);
  EXPECT_EQ(atomics[1].operands[1], Operand::constant(6));
  EXPECT_EQ(atomics[1].operands[2], Operand::constant(5));
}

TEST(Objects, AParameterThatIsWrittenIsCopiedFirst) {
  const Program program = lower(R"(
    define ptx_kernel void @k(ptr byval([4 x i32]) align 4 %a, i64 %i) {
      %e = getelementptr i32, ptr %a, i64 %i
      store i32 0, ptr %e
      ret void
    })");
  ASSERT_EQ(program.objects.size(), 3U);
  EXPECT_EQ(program.objects[2].space, Space::Local);
  EXPECT_EQ(all(program, Op::Store).at(0).operands[0], Operand::address(2));
}

TEST(Objects, OnlyThoseInUseAreListed) {
  SourceFacts options;
  options.sharedVariables = {{"d", "buffer", {"/a.cu", 3, 9}}};
  const Program program = lower(R"(
    @unused = addrspace(3) global i32 undef
    @d = external addrspace(3) global [0 x float], align 4
    @table = addrspace(4) constant [2 x i16] [i16 1, i16 515]
    define ptx_kernel void @k(i64 %i) "nvvm.maxntid"="64,2" "nvvm.cluster_dim"="2,3,1" {
      %e = getelementptr i16, ptr addrspace(4) @table, i64 %i
      %v = load i16, ptr addrspace(4) %e
      store i16 %v, ptr addrspace(3) @d
      ret void
    })",
                                options);
  ASSERT_EQ(program.objects.size(), 3U);
  EXPECT_EQ(program.objects[1].contents, (std::vector<uint8_t>{1, 0, 3, 2}));
  EXPECT_TRUE(program.objects[2].dynamic);
  EXPECT_EQ(program.objects[2].name, "buffer");
  EXPECT_EQ(program.maxThreads, 128U);
  EXPECT_EQ(program.clusterDims, (Dim3{2, 3, 1}));
}

TEST(Objects, AVariableThatTheHostMaySetHasNoContents) {
  const Program program = lower(R"(
    @size = addrspace(4) externally_initialized constant i32 0
    define ptx_kernel void @k(ptr %out) {
      %v = load i32, ptr addrspace(4) @size
      store i32 %v, ptr %out
      ret void
    })");
  ASSERT_EQ(program.objects.size(), 2U);
  EXPECT_TRUE(program.objects[1].contents.empty());
}

} // namespace
} // namespace smemlint::lower
