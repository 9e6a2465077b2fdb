#include "lower/calls.h"

#include "lower/markers.h"
#include "lower/op_call.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace smemlint::lower {
namespace {

using namespace llvm;

void replace(CallInst &call, Value *value) {
  if (!call.getType()->isVoidTy()) {
    call.replaceAllUsesWith(value != nullptr ? value : PoisonValue::get(call.getType()));
  }
  call.eraseFromParent();
}

SmallVector<WeakVH, 32> callsIn(Function &function) {
  SmallVector<WeakVH, 32> calls;
  for (llvm::Instruction &instruction : instructions(function)) {
    if (isa<CallInst>(instruction)) {
      calls.emplace_back(&instruction);
    }
  }
  return calls;
}

Value *funnelShift(IRBuilderBase &builder, const CallInst &call, bool left) {
  Value *high = call.getArgOperand(0);
  Value *low = call.getArgOperand(1);
  Value *width = ConstantInt::get(call.getType(), call.getType()->getScalarSizeInBits());
  Value *one = ConstantInt::get(call.getType(), 1);
  Value *amount = builder.CreateURem(call.getArgOperand(2), width);
  // The other half moves in two steps, as a shift by the whole width is undefined.
  Value *rest = builder.CreateSub(builder.CreateSub(width, one), amount);
  high = left ? builder.CreateShl(high, amount)
              : builder.CreateShl(builder.CreateShl(high, one), rest);
  low = left ? builder.CreateLShr(builder.CreateLShr(low, one), rest)
             : builder.CreateLShr(low, amount);
  return builder.CreateOr(high, low);
}

Value *byteSwap(IRBuilderBase &builder, Value *value) {
  const unsigned width = value->getType()->getScalarSizeInBits();
  Value *swapped = Constant::getNullValue(value->getType());
  for (unsigned bit = 0; bit < width; bit += 8) {
    Value *byte = builder.CreateAnd(builder.CreateLShr(value, bit), 0xFF);
    swapped = builder.CreateOr(builder.CreateShl(byte, width - 8 - bit), swapped);
  }
  return swapped;
}

/// Computes in twice the width, and sees whether the result fits.
Value *withOverflow(IRBuilderBase &builder, const WithOverflowInst &call) {
  const auto widen = [&](Value *value) {
    return builder.CreateIntCast(value, value->getType()->getExtendedType(), call.isSigned());
  };
  Value *result = builder.CreateBinOp(call.getBinaryOp(), call.getLHS(), call.getRHS());
  Value *exact =
      builder.CreateBinOp(call.getBinaryOp(), widen(call.getLHS()), widen(call.getRHS()));
  Value *pair = builder.CreateInsertValue(PoisonValue::get(call.getType()), result, 0);
  return builder.CreateInsertValue(pair, builder.CreateICmpNE(exact, widen(result)), 1);
}

/// The value of an intrinsic in simpler instructions, or null.
Value *expandValue(IRBuilderBase &builder, IntrinsicInst &call) {
  const auto argument = [&](unsigned index) { return call.getArgOperand(index); };
  if (const auto *checked = dyn_cast<WithOverflowInst>(&call)) {
    return withOverflow(builder, *checked);
  }
  switch (call.getIntrinsicID()) {
  case Intrinsic::expect:
  case Intrinsic::expect_with_probability:
  case Intrinsic::launder_invariant_group:
  case Intrinsic::strip_invariant_group:
  case Intrinsic::annotation:
  case Intrinsic::ptr_annotation:
  case Intrinsic::canonicalize:
    return argument(0);
  case Intrinsic::is_constant:
    return builder.getFalse();
  case Intrinsic::objectsize:
    return builder.CreateSExt(builder.CreateNot(argument(1)), call.getType());
  case Intrinsic::abs:
    return builder.CreateBinaryIntrinsic(Intrinsic::smax, argument(0),
                                         builder.CreateNeg(argument(0)));
  case Intrinsic::usub_sat:
    return builder.CreateSub(
        builder.CreateBinaryIntrinsic(Intrinsic::umax, argument(0), argument(1)), argument(1));
  case Intrinsic::uadd_sat:
    return builder.CreateAdd(
        builder.CreateBinaryIntrinsic(Intrinsic::umin, argument(0), builder.CreateNot(argument(1))),
        argument(1));
  case Intrinsic::fshl:
  case Intrinsic::fshr:
    return funnelShift(builder, call, call.getIntrinsicID() == Intrinsic::fshl);
  case Intrinsic::bswap:
    return byteSwap(builder, argument(0));
  case Intrinsic::fma:
  case Intrinsic::fmuladd:
    return builder.CreateFAdd(builder.CreateFMul(argument(0), argument(1)), argument(2));
  case Intrinsic::ptrmask:
    return builder.CreateIntToPtr(
        builder.CreateAnd(builder.CreatePtrToInt(argument(0), argument(1)->getType()), argument(1)),
        call.getType());
  default:
    return nullptr;
  }
}

void expandAssumption(IRBuilderBase &builder, IntrinsicInst &call) {
  if (call.getArgOperand(0) != builder.getTrue()) {
    SplitBlockAndInsertIfElse(call.getArgOperand(0), call.getIterator(), true);
  }
  call.eraseFromParent();
}

void expandIntrinsic(IntrinsicInst &call) {
  IRBuilder<> builder(&call);
  const Intrinsic::ID id = call.getIntrinsicID();
  if (id == Intrinsic::trap || id == Intrinsic::ubsantrap || id == Intrinsic::debugtrap) {
    changeToUnreachable(&call);
  } else if (id == Intrinsic::assume) {
    expandAssumption(builder, call);
  } else if (Value *value = expandValue(builder, call)) {
    replace(call, value);
  } else if (call.isAssumeLikeIntrinsic() || id == Intrinsic::stacksave ||
             id == Intrinsic::stackrestore || id == Intrinsic::prefetch) {
    replace(call, nullptr);
  }
}

/// Clang packs the values to print into a local buffer. They count as used, but printing an address
/// does nothing to the memory there.
void expandPrint(CallInst &call) {
  SmallVector<Value *, 8> printed;
  if (auto *buffer = dyn_cast<AllocaInst>(call.getArgOperand(1))) {
    for (llvm::Instruction &earlier : make_range(call.getParent()->begin(), call.getIterator())) {
      auto *store = dyn_cast<StoreInst>(&earlier);
      if (store != nullptr && rootOf(store->getPointerOperand()) == buffer &&
          !store->getValueOperand()->getType()->isPointerTy()) {
        printed.push_back(store->getValueOperand());
      }
    }
  }
  IRBuilder<> builder(&call);
  replace(call,
          emitOp(builder, {.op = Op::UnknownCall, .text = "printf"}, call.getType(), printed));
}

/// What `frexp` gives, with which code rounds a size to a power of two.
Value *exponentOf(IRBuilderBase &builder, Value *number) {
  const unsigned width = number->getType()->getScalarSizeInBits();
  const unsigned fraction = number->getType()->getFPMantissaWidth() - 1;
  const int64_t bias = (int64_t{1} << (width - fraction - 2)) - 2;
  const auto constant = [&](int64_t value) {
    return ConstantInt::getSigned(builder.getIntNTy(width), value);
  };
  Value *bits = builder.CreateAnd(builder.CreateBitCast(number, builder.getIntNTy(width)),
                                  APInt::getSignedMaxValue(width));
  Value *field = builder.CreateLShr(bits, fraction);
  Value *subnormal =
      builder.CreateSub(constant(width - fraction),
                        builder.CreateBinaryIntrinsic(Intrinsic::ctlz, bits, builder.getFalse()));
  Value *biased = builder.CreateSelect(builder.CreateIsNull(field), subnormal, field);
  Value *exponent = builder.CreateSelect(builder.CreateIsNull(bits), constant(0),
                                         builder.CreateSub(biased, constant(bias)));
  return builder.CreateTrunc(exponent, builder.getInt32Ty());
}

/// A function of the maths library depends on its numbers alone. Its pointers take further results.
void expandMaths(CallInst &call, StringRef name) {
  IRBuilder<> builder(&call);
  SmallVector<Value *, 4> inputs;
  copy_if(call.args(), std::back_inserter(inputs),
          [](const Value *argument) { return !argument->getType()->isPointerTy(); });
  const bool writesFloats = name.contains("sincos") || name.contains("modf");
  const bool writesInteger = name.contains("frexp") || name.contains("remquo");
  for (const Use &output : call.args()) {
    if (output->getType()->isPointerTy() && !inputs.empty() && (writesFloats || writesInteger)) {
      llvm::Type *type = writesFloats ? inputs.front()->getType() : builder.getInt32Ty();
      const OpCall part{.op = Op::Opaque, .text = (name + Twine(output.getOperandNo())).str()};
      builder.CreateStore(name.contains("frexp") ? exponentOf(builder, inputs.front())
                                                 : emitOp(builder, part, type, inputs),
                          output);
    }
  }
  replace(call, emitOp(builder, {.op = Op::Opaque, .text = name.str()}, call.getType(), inputs));
}

bool isRuntimeService(StringRef symbol) {
  const std::string name = demangle(symbol);
  return name == "malloc" || name == "free" || name == "vprintf" || name == "printf" ||
         name.starts_with("cuda") || name.starts_with("__cuda") || name.starts_with("__nv_") ||
         name.starts_with("operator new") || name.starts_with("operator delete");
}

/// Finds out whether a call could synchronise or name shared memory by itself.
class SyncSearch {
public:
  bool reaches(const CallBase &call) {
    if (const std::optional<OpCall> op = readOp(call)) {
      return op->op == Op::UnknownCall ? (op->flags & kMaySync) != 0 : synchronises(op->op);
    }
    if (const auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand())) {
      return assembly->hasSideEffects();
    }
    if (const auto *callee = dyn_cast<Function>(call.getCalledOperand())) {
      return !isMarker(call) && reaches(*callee);
    }
    bool anyTarget = false;
    for (const Function &target : *call.getModule()) {
      if (target.getFunctionType() == call.getFunctionType() && target.hasAddressTaken()) {
        anyTarget = true;
        if (reaches(target)) {
          return true;
        }
      }
    }
    // One that is handed only numbers is taken for arithmetic. Its kernel has a limit for that.
    return !anyTarget && any_of(call.args(), [](const Value *argument) {
      return argument->getType()->isPointerTy();
    });
  }

private:
  static bool synchronises(Op op) {
    return op == Op::Barrier || op == Op::WarpSync ||
           (op >= Op::ClusterArrive && op <= Op::MBarrierTest);
  }

  static bool namesSharedMemory(const Value *operand) {
    return isa<Constant>(operand) && isa<GlobalVariable>(rootOf(operand)) && mayBeShared(operand);
  }

  bool reaches(const Function &function) {
    if (function.isIntrinsic()) {
      return function.isConvergent();
    }
    if (function.isDeclaration()) {
      return !function.onlyReadsMemory() && !isRuntimeService(function.getName());
    }
    if (!seen_.insert(&function).second) {
      return false;
    }
    return any_of(instructions(function), [&](const llvm::Instruction &instruction) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      return any_of(instruction.operand_values(), namesSharedMemory) ||
             (call != nullptr && reaches(*call));
    });
  }

  SmallPtrSet<const Function *, 16> seen_;
};

std::string calleeName(const CallInst &call) {
  if (const auto *callee = dyn_cast<Function>(call.getCalledOperand())) {
    return demangle(callee->getName());
  }
  return call.isInlineAsm() ? "inline assembly" : "a function pointer";
}

bool needsSummary(const CallInst &call) {
  if (const auto *intrinsic = dyn_cast<IntrinsicInst>(&call)) {
    return !isa<MemIntrinsic>(intrinsic) && (!call.doesNotAccessMemory() || call.isConvergent());
  }
  return !isMarker(call) && !readOp(call);
}

/// PTX's `exit` ends the thread from any depth, so it can become a return only in the kernel.
void expandExit(CallInst &call) {
  BasicBlock *block = call.getParent();
  IRBuilder<> builder(&call);
  emitOp(builder, {Op::KernelReturn}, builder.getVoidTy(), {});
  changeToUnreachable(&call);
  ReplaceInstWithInst(block->getTerminator(), ReturnInst::Create(block->getContext()));
}

/// Every Object has a fixed size, so memory from `alloca(n)` is treated like that from `malloc`.
void summariseVariableLocals(Function &kernel) {
  for (llvm::Instruction &instruction : make_early_inc_range(instructions(kernel))) {
    auto *local = dyn_cast<AllocaInst>(&instruction);
    if (local != nullptr && !isa<ConstantInt>(local->getArraySize())) {
      IRBuilder<> builder(local);
      local->replaceAllUsesWith(emitOp(builder, {.op = Op::UnknownCall, .text = "alloca"},
                                       local->getType(), {local->getArraySize()}));
      local->eraseFromParent();
    }
  }
}

} // namespace

void expandGenericCalls(Function &function) {
  for (Value *handle : callsIn(function)) {
    auto *call = cast_or_null<CallInst>(handle);
    const Function *callee = call != nullptr ? call->getCalledFunction() : nullptr;
    if (callee == nullptr) {
      continue;
    }
    const StringRef name = callee->getName();
    if (auto *intrinsic = dyn_cast<IntrinsicInst>(call)) {
      expandIntrinsic(*intrinsic);
    } else if (name == "__assertfail" || name == "__assert_fail") {
      changeToUnreachable(call);
    } else if (name == "vprintf" && call->arg_size() == 2) {
      expandPrint(*call);
    } else if (callee->isDeclaration() && name.starts_with("__nv_") &&
               !call->getType()->isPointerTy() && call->arg_size() > 0 &&
               !call->getArgOperand(0)->getType()->isPointerTy()) {
      expandMaths(*call, name);
    }
  }
}

void summariseCall(CallInst &call) {
  OpCall summary{.op = Op::UnknownCall, .text = calleeName(call)};
  if (SyncSearch().reaches(call)) {
    summary.flags = kMaySync;
  } else if (call.doesNotAccessMemory() && call.getCalledFunction() != nullptr) {
    summary.op = Op::Opaque;
  }
  SmallVector<Value *, 8> arguments;
  copy_if(call.args(), std::back_inserter(arguments),
          [](const Value *argument) { return argument->getType()->isSized(); });
  IRBuilder<> builder(&call);
  replace(call, emitOp(builder, summary, call.getType(), arguments));
}

void summariseRemainingCalls(Function &kernel) {
  for (Value *handle : callsIn(kernel)) {
    auto *call = cast_or_null<CallInst>(handle);
    if (call != nullptr && call->getCalledOperand()->getName() == "llvm.nvvm.exit") {
      expandExit(*call);
    } else if (call != nullptr && needsSummary(*call)) {
      summariseCall(*call);
    }
  }
  summariseVariableLocals(kernel);
  EliminateUnreachableBlocks(kernel);
}

} // namespace smemlint::lower
