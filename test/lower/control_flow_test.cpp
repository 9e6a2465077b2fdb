#include "lowering.h"

#include <algorithm>

namespace smemlint::lower {
namespace {

uint32_t blockOf(const Program &program, Op op) {
  for (uint32_t index = 0; index < program.blocks.size(); ++index) {
    for (uint32_t at = program.blocks[index].begin; at < program.blocks[index].end; ++at) {
      if (program.instructions[at].op == op) {
        return index;
      }
    }
  }
  return kNone;
}

TEST(ControlFlow, AJoinIgnoresPathsThatOnlyTrap) {
  const Program program = lower(R"(
    define ptx_kernel void @k(i1 %a, i1 %b) {
      br i1 %a, label %check, label %join
    join:
      fence seq_cst
      ret void
    check:
      call void @llvm.assume(i1 %b)
      br label %join
    })");
  EXPECT_EQ(program.blocks[0].join, blockOf(program, Op::Fence));
  EXPECT_EQ(std::ranges::count(program.blocks, Block::Exit::Trap, &Block::exit), 1);
}

TEST(ControlFlow, ABreakComesAfterTheLatchAndHasAJoin) {
  const Program program = lower(R"(
    define ptx_kernel void @k(i1 %a, i1 %b, i1 %c, ptr %p) {
      br label %header
    header:
      br i1 %a, label %body, label %after
    body:
      br i1 %b, label %break, label %rest
    break:
      store i32 0, ptr %p
      br label %after
    rest:
      br i1 %c, label %header, label %again
    again:
      br label %header
    after:
      fence seq_cst
      ret void
    })");
  ASSERT_EQ(program.loops.size(), 1U);
  const Loop &loop = program.loops[0];
  EXPECT_GT(blockOf(program, Op::Store), loop.latch);
  EXPECT_EQ(program.blocks[loop.header].join, blockOf(program, Op::Fence));
  EXPECT_EQ(program.blocks[loop.header + 1].join, blockOf(program, Op::Fence));
  EXPECT_EQ(program.blocks[loop.header + 2].join, loop.latch);
}

TEST(ControlFlow, NestedLoopsGetLatchesOfTheirOwn) {
  const Program program = lower(R"(
    define ptx_kernel void @k(i1 %a, i1 %b) {
      br label %outer
    outer:
      br i1 %a, label %inner, label %done
    inner:
      br i1 %b, label %inner, label %outer
    done:
      ret void
    })");
  ASSERT_EQ(program.loops.size(), 2U);
  EXPECT_EQ(program.loops[1].parent, 0U);
  EXPECT_LT(program.loops[1].latch, program.loops[0].latch);
}

TEST(ControlFlow, AnEndlessLoopStaysAndItsBranchesJoin) {
  const Program program = lower(R"(
    define ptx_kernel void @k(i1 %a) mustprogress {
      br label %loop
    loop:
      br i1 %a, label %side, label %latch
    side:
      br label %latch
    latch:
      br label %loop
    })");
  ASSERT_EQ(program.loops.size(), 1U);
  EXPECT_EQ(program.blocks[program.loops[0].header].join, program.loops[0].latch);
}

TEST(ControlFlow, ACycleWithTwoEntriesBecomesALoop) {
  const Program program = lower(R"(
    define ptx_kernel void @k(i32 %n, i1 %more, ptr %p) {
      switch i32 %n, label %done [i32 0, label %a  i32 1, label %b  i32 2, label %b]
    a:
      store i32 1, ptr %p
      br label %b
    b:
      %v = phi i32 [2, %0], [2, %0], [3, %a]
      store i32 %v, ptr %p
      br i1 %more, label %a, label %done
    done:
      ret void
    })");
  EXPECT_EQ(program.loops.size(), 1U);
  EXPECT_EQ(all(program, Op::Store).size(), 2U);
}

TEST(ControlFlow, BarriersOnBothSidesStayApart) {
  const Program program = lower(R"(
    define ptx_kernel void @k(i1 %a) {
      br i1 %a, label %left, label %right
    left:
      call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
      br label %done
    right:
      call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
      br label %done
    done:
      ret void
    })");
  EXPECT_EQ(all(program, Op::Barrier).size(), 2U);
}

TEST(ControlFlow, ExitInAHelperReturnsFromTheKernel) {
  const Program program = lower(R"(
    define void @stop() {
      call void @llvm.nvvm.exit()
      ret void
    }
    define ptx_kernel void @k() {
      call void @stop()
      fence seq_cst
      ret void
    })");
  ASSERT_EQ(program.instructions.size(), 1U);
  EXPECT_EQ(program.instructions[0].op, Op::KernelReturn);
  EXPECT_EQ(program.blocks.back().exit, Block::Exit::Return);
}

TEST(ControlFlow, AComputedGotoIsAFailure) {
  const LoweredKernel kernel = tryLower(R"(
    define ptx_kernel void @k(ptr %p) {
      indirectbr ptr %p, [label %a, label %b]
    a:
      ret void
    b:
      ret void
    })");
  EXPECT_EQ(kernel.failure, "it has control flow that is not supported (indirectbr)");
}

} // namespace
} // namespace smemlint::lower
