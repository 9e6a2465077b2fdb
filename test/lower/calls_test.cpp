#include "lowering.h"

namespace smemlint::lower {
namespace {

TEST(Calls, AKnownFunctionPointerIsInlined) {
  const Program program = lower(R"(
    define i32 @twice(i32 %x) noinline {
      %r = mul i32 %x, 2
      ret i32 %r
    }
    define i32 @apply(ptr %f, i32 %x) {
      %r = call i32 %f(i32 %x)
      ret i32 %r
    }
    define ptx_kernel void @k(i32 %a, ptr %p) {
      %r = call i32 @apply(ptr @twice, i32 %a)
      store i32 %r, ptr %p
      ret void
    })");
  EXPECT_EQ(storedValues(program, {21, 0}), std::vector<uint64_t>{42});
}

Instruction recursiveCall(const std::string &body) {
  const Program program =
      lower("@s = addrspace(3) global i32 undef\ndefine void @f() {\n" + body + R"(
      call void @f()
      ret void
    }
    define ptx_kernel void @k() {
      call void @f()
      ret void
    })");
  return all(program, Op::UnknownCall).at(0);
}

TEST(Calls, RecursionMattersOnlyIfItCanSynchroniseOrNameSharedMemory) {
  EXPECT_FALSE(recursiveCall("").has(kMaySync));
  EXPECT_TRUE(
      recursiveCall("call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)").has(kMaySync));
  EXPECT_TRUE(recursiveCall("store i32 0, ptr addrspace(3) @s").has(kMaySync));
}

Program withLogarithm(const std::string &argument) {
  return lower(R"(
    define i32 @log2(i32 %x) {
      %one = icmp eq i32 %x, 1
      br i1 %one, label %done, label %more
    more:
      %half = lshr i32 %x, 1
      %rest = call i32 @log2(i32 %half)
      %sum = add i32 %rest, 1
      ret i32 %sum
    done:
      ret i32 0
    }
    define ptx_kernel void @k(i32 %a, ptr %p) {
      %r = call i32 @log2(i32 )" +
               argument + R"()
      store i32 %r, ptr %p
      ret void
    })");
}

TEST(Calls, RecursionIsUnfoldedOnConstantsUntilItEndsOrIsCutOff) {
  EXPECT_EQ(storedValues(withLogarithm("1024"), {0, 0}), std::vector<uint64_t>{10});
  EXPECT_EQ(all(withLogarithm("0"), Op::UnknownCall).size(), 1U);
  EXPECT_EQ(all(withLogarithm("%a"), Op::UnknownCall).size(), 1U);
}

TEST(Calls, AFunctionFromAnotherFileMaySynchronise) {
  const Program program = lower(R"(
    declare void @_Z4stepv()
    declare ptr @malloc(i64)
    define ptx_kernel void @k() {
      call void @_Z4stepv()
      call ptr @malloc(i64 4)
      ret void
    })");
  const std::vector<Instruction> calls = all(program, Op::UnknownCall);
  ASSERT_EQ(calls.size(), 2U);
  EXPECT_EQ(program.texts[calls[0].detail], "step()");
  EXPECT_TRUE(calls[0].has(kMaySync));
  EXPECT_FALSE(calls[1].has(kMaySync));
}

TEST(Calls, PrintingUsesNumbersButNoAddresses) {
  const Program program = lower(R"(
    declare i32 @vprintf(ptr, ptr)
    define ptx_kernel void @k(i32 %a, ptr %p) {
      %buffer = alloca {i32, ptr}
      store i32 %a, ptr %buffer
      %second = getelementptr {i32, ptr}, ptr %buffer, i32 0, i32 1
      store ptr %p, ptr %second
      call i32 @vprintf(ptr null, ptr %buffer)
      ret void
    })");
  EXPECT_EQ(all(program, Op::UnknownCall).at(0).operands.size(), 1U);
  EXPECT_TRUE(all(program, Op::Store).empty());
}

TEST(Calls, VariadicFunctionsAndVariableLocalsAreUnknown) {
  const Program program = lower(R"(
    define void @log(ptr %p, ...) {
      ret void
    }
    define ptx_kernel void @k(i32 %n) {
      %p = alloca i8, i32 %n
      call void (ptr, ...) @log(ptr %p, i32 %n)
      ret void
    })");
  EXPECT_EQ(program.texts, (std::vector<std::string>{"alloca", "log"}));
}

TEST(Calls, ExponentialInliningIsAFailure) {
  std::string text = "define void @f0() {\nfence seq_cst\nret void\n}\n";
  for (int level = 1; level <= 3; ++level) {
    text += "define void @" + (level == 3 ? "k" : "f" + std::to_string(level)) + "() {\n";
    for (int call = 0; call < 100; ++call) {
      text += "call void @f" + std::to_string(level - 1) + "()\n";
    }
    text += "ret void\n}\n";
  }
  EXPECT_EQ(tryLower(text).failure,
            "it has more than 300000 instructions once its calls are inlined");
}

TEST(Calls, AKernelWithNoBodyIsAFailure) {
  EXPECT_EQ(tryLower("declare void @k()").failure, "no code was generated for it");
}

} // namespace
} // namespace smemlint::lower
