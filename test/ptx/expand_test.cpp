#include "lower/intrinsics/expand.h"
#include "lower/op_call.h"

#include <gtest/gtest.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace smemlint::lower {
namespace {

/// A function `i32 @f(ptr %p)` with this body, expanded and then folded.
class Expanded {
public:
  explicit Expanded(const std::string &body, const std::string &declarations = "") {
    llvm::SMDiagnostic error;
    module_ = llvm::parseAssemblyString(declarations + "\ndefine i32 @f(ptr %p) {\n" + body + "\n}",
                                        error, context_);
    if (!module_) {
      throw std::invalid_argument(error.getMessage().str());
    }
    expandGpuOperations(function());
    EXPECT_FALSE(llvm::verifyFunction(function(), &llvm::errs())) << body;
    fold();
  }

  /// The constant that the function returns.
  std::optional<uint32_t> result() {
    for (llvm::Instruction &instruction : llvm::instructions(function())) {
      if (llvm::isa<llvm::ReturnInst>(instruction)) {
        return constant(instruction.getOperand(0));
      }
    }
    return std::nullopt;
  }

  std::vector<Op> ops() {
    std::vector<Op> found;
    for (const llvm::CallInst *call : calls()) {
      found.push_back(readOp(*call)->op);
    }
    return found;
  }

  OpCall op(size_t index) { return *readOp(*calls().at(index)); }

  std::optional<uint32_t> operand(size_t index, unsigned position) {
    return constant(calls().at(index)->getArgOperand(position));
  }

private:
  static std::optional<uint32_t> constant(llvm::Value *value) {
    auto *number = llvm::dyn_cast<llvm::ConstantInt>(value);
    return number != nullptr ? std::optional<uint32_t>(number->getZExtValue()) : std::nullopt;
  }

  llvm::Function &function() { return *module_->getFunction("f"); }

  std::vector<llvm::CallInst *> calls() {
    std::vector<llvm::CallInst *> found;
    for (llvm::Instruction &instruction : llvm::instructions(function())) {
      if (auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction); call && readOp(*call)) {
        found.push_back(call);
      }
    }
    return found;
  }

  void fold() {
    std::vector<llvm::AllocaInst *> slots;
    for (llvm::Instruction &instruction : function().getEntryBlock()) {
      if (auto *slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
        slots.push_back(slot);
      }
    }
    llvm::DominatorTree dominators(function());
    llvm::PromoteMemToReg(slots, dominators);
    for (llvm::BasicBlock &block : function()) {
      llvm::SimplifyInstructionsInBlock(&block);
    }
  }

  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
};

/// Asm whose result is `$0`, and whose input `$1` is a pointer.
Expanded assembled(const std::string &text) {
  return Expanded("%r = call i32 asm \"" + text + "\", \"=r,l\"(ptr %p)\nret i32 %r");
}

TEST(InlinePtx, ComputesIntegers) {
  const std::pair<const char *, uint32_t> cases[] = {
      {"mad.lo.s32 $0, 3, -4, 20;", 8},
      {"mul24.lo.s32 $0, 0xffffff, 2;", -2},
      {"{.reg .u64 w; mul.wide.u32 w, 0x80000000, 6; mov.b64 {_, $0}, w;}", 3},
      {"min.s32 $0, -1, 1;", -1},
      {"min.u32 $0, -1, 1;", 1},
      {"shl.b32 $0, 1, 32;", 0},
      {"shr.s32 $0, -8, 40;", -1},
      {"shf.l.wrap.b32 $0, 0x80000000, 1, 33;", 3},
      {"shf.r.clamp.b32 $0, 5, 9, 33;", 9},
      {"bfe.u32 $0, 0xabcd, 4, 8;", 0xbc},
      {"bfe.s32 $0, 0xabcd, 4, 8;", 0xffffffbc},
      {"bfi.b32 $0, 0xff, 0x1001, 4, 4;", 0x10f1},
      {"bmsk.clamp.b32 $0, 4, 3;", 0x70},
      {"bfind.u32 $0, 0x90;", 7},
      {"bfind.u32 $0, 0;", -1},
      {"prmt.b32 $0, 0x33221180, 0x77665544, 0x8741;", 0xff774411},
      {"lop3.b32 $0, 0xf0, 0xcc, 0xaa, 0x6a;", 0x6a},
      {"{.reg .b16 a, b; mov.b32 {a, b}, 0x11112222; mov.b32 $0, {b, a};}", 0x22221111},
      {"cvt.s32.s8 $0, 0x180;", -128},
      {"cvt.rpi.s32.f32 $0, 2.25;", 3},
      {"{.reg .pred p, q; setp.lt.s32 p|q, -1, 0; selp.u32 $0, 1, 2, q;}", 2},
      {"{.reg .pred p; setp.lo.u32 p, -1, 0; mov.u32 $0, 4; @p add.u32 $0, $0, 1;}", 4},
      {"{.reg .u32 t; mov.u32 t, 1; {.reg .u32 t; mov.u32 t, 2;} mov.u32 $0, t;}", 1}};
  for (const auto &[text, expected] : cases) {
    EXPECT_EQ(assembled(text).result(), expected) << text;
  }
}

TEST(InlinePtx, TiesInputsToOutputs) {
  EXPECT_EQ(Expanded(R"(%r = call i32 asm "add.u32 $0, $0, $1;", "=r,r,0"(i32 2, i32 40)
                        ret i32 %r)")
                .result(),
            42U);
}

TEST(InlinePtx, KeepsRegistersBetweenStatements) {
  EXPECT_EQ(Expanded(R"(call void asm sideeffect "{ .reg .u32 t; mov.u32 t, 7;", ""()
                        %r = call i32 asm "mov.u32 $0, t; }", "=r"()
                        ret i32 %r)")
                .result(),
            7U);
}

TEST(InlinePtx, DescribesAccesses) {
  Expanded load = assembled("ld.acquire.cta.shared.v4.u32 {$0, _, _, _}, [$1+16];");
  EXPECT_EQ(load.op(0).alignment, 16U);
  EXPECT_EQ(load.op(0).flags, kAtomic | kAcquire);
  Expanded swap = assembled("atom.shared.cas.b32 $0, [$1], 1, 2;");
  EXPECT_EQ(swap.operand(0, 1), 2U);
  EXPECT_EQ(swap.operand(0, 2), 1U);
}

TEST(InlinePtx, SplitsCombinedOperations) {
  EXPECT_EQ(assembled("cp.async.wait_all;").ops(), std::vector({Op::Commit, Op::WaitGroup}));
  Expanded arrive = assembled("mbarrier.arrive.expect_tx.shared.b64 _, [$1], 512;");
  EXPECT_EQ(arrive.ops(), std::vector({Op::MBarrierExpect, Op::MBarrierArrive}));
  EXPECT_EQ(arrive.operand(0, 1), 512U);
  EXPECT_EQ(arrive.operand(1, 1), 1U);
}

TEST(InlinePtx, ReadsHalfOfEachFactorInEachBlockOfAPair) {
  // M = 256, N = 64, and B is transposed.
  Expanded product = assembled("tcgen05.mma.cta_group::2.kind::tf32 [0], 1, 2, 0x10110000, 0;");
  ASSERT_EQ(product.ops(), std::vector({Op::AsyncRead, Op::AsyncRead}));
  EXPECT_EQ(product.op(0).flags, kPair);
  EXPECT_EQ(product.operand(0, 1), 128U);
  EXPECT_EQ(product.operand(0, 3), 0U);
  EXPECT_EQ(product.operand(1, 1), 32U);
  EXPECT_EQ(product.operand(1, 3), 4U);
}

TEST(InlinePtx, KeepsWideRegistersAsHalves) {
  EXPECT_EQ(assembled("{.reg .b128 w; .reg .b64 h; mov.b128 w, {5, 9}; mov.b128 {_, h}, w;"
                      "cvt.u32.u64 $0, h;}")
                .result(),
            9U);
}

TEST(InlinePtx, BuildsWaitLoops) {
  EXPECT_EQ(assembled("{.reg .pred p; L: mbarrier.try_wait.parity.b64 p, [$1], 0; @p bra E; bra L;"
                      "E: }")
                .ops(),
            std::vector({Op::MBarrierTest}));
}

TEST(InlinePtx, TakesUnknownArithmeticAsPure) {
  EXPECT_EQ(assembled("dp4a.u32.u32 $0, 1, 2, 3;").ops(), std::vector({Op::Opaque}));
}

TEST(InlinePtx, NamesWhatItCannotFollow) {
  Expanded unknown = assembled("st.u32 [$1], 1; tcgen05.future.b32 [$1], 32;");
  EXPECT_EQ(unknown.ops(), std::vector({Op::UnknownCall}));
  EXPECT_EQ(unknown.op(0).text, "asm tcgen05.future.b32");
  EXPECT_EQ(unknown.op(0).flags, kMaySync);
  EXPECT_EQ(assembled("tex.1d.v4.s32.s32 {$0, _, _, _}, [$1, {0}];").op(0).flags, 0);
}

TEST(InlinePtx, SurvivesMalformedAsm) {
  for (const char *text :
       {"ld.shared.u32 $0;", "bra NOWHERE;", "L: L: bra L;", "mov.u32 $7, 1;", "add $0, 1, 2;",
        "st.shared.u32 [[$1]], 0;", "bar.sync;", "mov.b32 {$0, $0}, {1, 2};", "@q trap;", "]"}) {
    EXPECT_EQ(assembled(text).ops(), std::vector({Op::UnknownCall})) << text;
  }
}

TEST(Intrinsics, ReorderTheMemberMask) {
  Expanded shuffle(R"(%r = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 15, i32 9, i32 2, i32 31)
                      ret i32 %r)");
  EXPECT_EQ(shuffle.op(0).detail, static_cast<uint64_t>(ShuffleMode::Down));
  EXPECT_EQ(shuffle.operand(0, 0), 15U);
  EXPECT_EQ(shuffle.operand(0, 2), 2U);
}

TEST(Intrinsics, TellBarriersApart) {
  Expanded barriers(R"(call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
                       call void @llvm.nvvm.barrier.cta.arrive.count(i32 1, i32 64)
                       %r = call i32 @llvm.nvvm.barrier.cta.red.popc.aligned.all(i32 0, i1 true)
                       ret i32 %r)");
  EXPECT_EQ(barriers.op(0).flags, 0);
  EXPECT_EQ(barriers.op(1).flags, kNoWait | kUnaligned);
  EXPECT_EQ(barriers.operand(1, 1), 64U);
  EXPECT_EQ(barriers.op(2).detail, static_cast<uint64_t>(Reduction::Count));
}

TEST(LibraryCalls, AreComputed) {
  const auto ffs = [](const std::string &argument) {
    return Expanded("%r = call i32 @__nv_ffs(i32 " + argument + ")\nret i32 %r",
                    "declare i32 @__nv_ffs(i32)")
        .result();
  };
  EXPECT_EQ(ffs("0"), 0U);
  EXPECT_EQ(ffs("24"), 4U);
}

} // namespace
} // namespace smemlint::lower
