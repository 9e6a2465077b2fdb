#include "lowering.h"

namespace smemlint::lower {
namespace {

using Values = std::vector<uint64_t>;

/// Runs `code`, which makes %r of `type` from the 32-bit %a and %b.
Values run(const std::string &type, const std::string &code, uint64_t a, uint64_t b = 0) {
  const Program program = lower("define ptx_kernel void @k(i32 %a, i32 %b, ptr %p) {\n" + code +
                                "\nstore " + type + " %r, ptr %p\nret void\n}");
  return storedValues(program, {a, b, 0});
}

TEST(Values, FunnelShiftsTakeTheAmountModuloTheWidth) {
  const std::string left = "%r = call i32 @llvm.fshl.i32(i32 %a, i32 u0xAB000000, i32 %b)";
  const std::string right = "%r = call i32 @llvm.fshr.i32(i32 %a, i32 u0xAB000000, i32 %b)";
  EXPECT_EQ(run("i32", left, 0x12, 8), Values{0x12AB});
  EXPECT_EQ(run("i32", left, 0x12, 32), Values{0x12});
  EXPECT_EQ(run("i32", right, 0x12, 8), Values{0x12AB0000});
  EXPECT_EQ(run("i32", right, 0x12, 0), Values{0xAB000000});
}

TEST(Values, IntrinsicsWithNoOpAreSpeltOut) {
  EXPECT_EQ(run("i32", "%r = call i32 @llvm.bswap.i32(i32 %a)", 0x11223344), Values{0x44332211});
  EXPECT_EQ(run("i32", "%r = call i32 @llvm.abs.i32(i32 %a, i1 true)", 0xFFFFFFFB), Values{5});
  EXPECT_EQ(run("i32", "%r = call i32 @llvm.usub.sat.i32(i32 %a, i32 %b)", 3, 5), Values{0});
  EXPECT_EQ(run("{i32, i1}", "%r = call {i32, i1} @llvm.uadd.with.overflow.i32(i32 %a, i32 %b)",
                0xFFFFFFFF, 3),
            (Values{2, 1}));
}

TEST(Values, GreaterThanSwapsItsOperands) {
  EXPECT_EQ(run("i1", "%r = icmp sgt i32 %a, %b", 1, 0xFFFFFFFF), Values{1});
  EXPECT_EQ(run("i1", "%r = icmp uge i32 %a, %b", 1, 0xFFFFFFFF), Values{0});
}

TEST(Values, OverflowIsNotAssumedAway) {
  EXPECT_EQ(run("i1", "%s = add nsw i32 %a, 1\n%r = icmp sgt i32 %s, %a", 0x7FFFFFFF), Values{0});
}

TEST(Values, VectorsAreTakenApartByLane) {
  const std::string bytes = "%v = bitcast i32 %a to <4 x i8>\n";
  EXPECT_EQ(run("i8", bytes + "%r = extractelement <4 x i8> %v, i32 %b", 0x11223344, 2),
            Values{0x22});
  EXPECT_EQ(run("<2 x i16>", bytes + R"(
              %w = shufflevector <4 x i8> %v, <4 x i8> splat (i8 7), <4 x i32> <i32 3, i32 4, i32 0, i32 1>
              %r = bitcast <4 x i8> %w to <2 x i16>)",
                0x11223344),
            (Values{0x0711, 0x3344}));
}

TEST(Values, AWideIntegerMovesAsWords) {
  EXPECT_EQ(run("i128", "%r = zext i32 %a to i128", 9), (Values{9, 0}));
}

TEST(Values, IndexesAreSignExtendedAndScaled) {
  EXPECT_EQ(run("ptr", "%r = getelementptr {i32, [3 x i16]}, ptr %p, i32 %a, i32 1, i32 %b", 2,
                0xFFFFFFFF),
            Values{2 * 12 + 4 - 2});
}

TEST(Values, HalfArithmeticIsOpaqueAndEqualForEqualOperations) {
  const std::vector<Instruction> opaque = all(lower(R"(
    define ptx_kernel void @k(half %a, ptr %p) {
      %x = fadd half %a, %a
      %y = fadd half %x, %a
      %z = fmul half %y, %a
      store half %z, ptr %p
      ret void
    })"),
                                              Op::Opaque);
  ASSERT_EQ(opaque.size(), 3U);
  EXPECT_EQ(opaque[0].detail, opaque[1].detail);
  EXPECT_NE(opaque[0].detail, opaque[2].detail);
}

} // namespace
} // namespace smemlint::lower
