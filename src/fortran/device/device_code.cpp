#include "fortran/device/device_code.h"

#include "fortran/device/shared_variables.h"
#include "fortran/ir_tools.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace smemlint::fortran {
namespace {

using namespace llvm;

/// `threadIdx` and its kin are variables to Flang, and the indexes among them count from 1.
void readSpecialRegisters(Function &function) {
  struct Builtin {
    StringRef variable;
    StringRef source;
    unsigned origin;
  };
  Module &module = *function.getParent();
  for (const Builtin &builtin : {Builtin{"threadidx", "tid", 1}, Builtin{"blockidx", "ctaid", 1},
                                 Builtin{"blockdim", "ntid", 0}, Builtin{"griddim", "nctaid", 0}}) {
    GlobalVariable *global =
        module.getNamedGlobal(("_QM__fortran_builtinsE__builtin_" + builtin.variable).str());
    AllocaInst *local = global != nullptr ? localise(*global, function) : nullptr;
    if (local == nullptr) {
      continue;
    }
    IRBuilder<> builder(local->getParent(), std::next(local->getIterator()));
    for (const auto &[index, axis] : enumerate(StringRef("xyz"))) {
      Value *value = builder.CreateCall(module.getOrInsertFunction(
          ("llvm.nvvm.read.ptx.sreg." + builtin.source + "." + Twine(axis)).str(),
          builder.getInt32Ty()));
      builder.CreateStore(builder.CreateAdd(value, builder.getInt32(builtin.origin)),
                          builder.CreateStructGEP(local->getAllocatedType(), local, index));
    }
  }
}

/// `__shfl(var, lane[, width])` and its kin, in which the whole warp takes part.
void expandShuffle(CallInst &call, StringRef mode) {
  IRBuilder<> builder(&call);
  IntegerType *word = builder.getInt32Ty();
  Value *lane = builder.CreateSub(call.getArgOperand(1), builder.getInt32(mode == "idx" ? 1 : 0));
  Value *width = call.arg_size() > 2 ? call.getArgOperand(2) : builder.getInt32(kWarpSize);
  Value *clamp =
      builder.CreateOr(builder.CreateShl(builder.CreateSub(builder.getInt32(kWarpSize), width), 8),
                       mode == "up" ? 0 : kWarpSize - 1);
  const FunctionCallee shuffle = call.getModule()->getOrInsertFunction(
      ("llvm.nvvm.shfl.sync." + mode + ".i32").str(), word, word, word, word, word);
  IntegerType *whole = builder.getIntNTy(call.getType()->getPrimitiveSizeInBits());
  Value *bits = builder.CreateBitCast(call.getArgOperand(0), whole);
  Value *result = ConstantInt::get(whole, 0);
  for (unsigned shift = 0; shift < whole->getBitWidth(); shift += word->getBitWidth()) {
    Value *part = builder.CreateCall(
        shuffle, {builder.getInt32(UINT32_MAX),
                  builder.CreateTrunc(builder.CreateLShr(bits, shift), word), lane, clamp});
    result = builder.CreateOr(builder.CreateShl(builder.CreateZExt(part, whole), shift), result);
  }
  eraseCall(call, builder.CreateBitCast(result, call.getType()));
}

void expandGroupBarrier(CallInst &call, bool ofWarp) {
  IRBuilder<> builder(&call);
  builder.CreateCall(
      call.getModule()->getOrInsertFunction(ofWarp ? "llvm.nvvm.bar.warp.sync"
                                                   : "llvm.nvvm.barrier.cta.sync.aligned.all",
                                            builder.getVoidTy(), builder.getInt32Ty()),
      builder.getInt32(ofWarp ? UINT32_MAX : 0));
  eraseCall(call);
}

/// The rank of the descriptor in a local variable; unset for any other.
std::optional<unsigned> rankAt(const Value *address) {
  constexpr unsigned kDimensions = 7;
  const auto *local = dyn_cast<AllocaInst>(address);
  const auto *fields = local != nullptr ? dyn_cast<StructType>(local->getAllocatedType()) : nullptr;
  if (fields == nullptr) {
    return std::nullopt;
  }
  const bool isArray =
      fields->getNumElements() > kDimensions && fields->getElementType(kDimensions)->isArrayTy();
  return isArray ? fields->getElementType(kDimensions)->getArrayNumElements() : 0;
}

/// Flang leaves an assignment between arrays that may overlap to its runtime. A loop touches the
/// same cells.
void expandAssignment(CallInst &call) {
  using namespace descriptor;
  Value *to = call.getArgOperand(0);
  Value *from = call.getArgOperand(1);
  const std::optional<unsigned> rank = rankAt(to);
  if (!rank) {
    return;
  }
  const bool fromScalar = rankAt(from) == 0U;
  IRBuilder<> builder(&call);
  Value *target = builder.CreateLoad(builder.getPtrTy(), to);
  Value *source = builder.CreateLoad(builder.getPtrTy(), from);
  for (unsigned axis = *rank; axis-- > 0;) {
    Value *extent = loadInteger(builder, to, offsetOf(kExtent, axis));
    Instruction *nonEmpty = SplitBlockAndInsertIfThen(
        builder.CreateICmpSGT(extent, builder.getInt64(0)), builder.GetInsertPoint(), false);
    const auto [body, index] = SplitBlockAndInsertSimpleForLoop(extent, nonEmpty->getIterator());
    builder.SetInsertPoint(body);
    builder.SetCurrentDebugLocation(call.getDebugLoc());
    const auto advance = [&](Value *address, Value *array) {
      return builder.CreatePtrAdd(
          address, builder.CreateMul(index, loadInteger(builder, array, offsetOf(kStride, axis))));
    };
    target = advance(target, to);
    source = fromScalar ? source : advance(source, from);
  }
  builder.CreateMemCpy(target, Align(1), source, Align(1), loadInteger(builder, to, kElementBytes));
  eraseCall(call);
}

/// The runtime's mathematics and its output of scalars neither synchronise nor see shared memory.
bool isHarmless(const CallInst &call, const Symbols &symbols) {
  const StringRef name = calleeOf(call);
  if (name.starts_with("_FortranAio")) {
    return !name.contains("Descriptor");
  }
  const bool isUsers = name.empty() || name.contains('.') || name.starts_with("_Q") ||
                       symbols.deviceProcedures.contains(name.str());
  return !isUsers && cast<Function>(call.getCalledOperand())->isDeclaration() &&
         !call.getType()->isPointerTy() && all_of(call.args(), [](const Value *argument) {
           return !argument->getType()->isPointerTy() || isa<GlobalVariable>(argument);
         });
}

void expandCalls(Function &function, const Symbols &symbols) {
  SmallVector<WeakVH, 4> stops;
  for (CallInst *call : callsIn(function)) {
    StringRef name = calleeOf(*call);
    if (name.consume_front("_QPsmemlint_shfl_")) {
      expandShuffle(*call, name.split('_').first);
    } else if (name.consume_front("_QPsmemlint_sync_")) {
      expandGroupBarrier(*call, name.starts_with("warp"));
    } else if (name == "_FortranAAssign" || name == "_FortranAAssignTemporary") {
      expandAssignment(*call);
    } else if (name.starts_with("_FortranAStop") || name == "_FortranAReportFatalUserError") {
      stops.emplace_back(call);
    } else if (isHarmless(*call, symbols)) {
      cast<Function>(call->getCalledOperand())->setOnlyReadsMemory();
    }
  }
  for (Value *stop : stops) {
    if (stop != nullptr) {
      changeToUnreachable(cast<Instruction>(stop));
    }
  }
}

/// Flang 22 gives `atomicCas` the value of whether it succeeded. It is the old value.
void mendCompareAndSwap(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    const auto *flag = isa<CastInst>(instruction)
                           ? dyn_cast<ExtractValueInst>(instruction.getOperand(0))
                           : nullptr;
    if (flag == nullptr || !isa<AtomicCmpXchgInst>(flag->getOperand(0)) ||
        flag->getIndices()[0] != 1) {
      continue;
    }
    IRBuilder<> builder(&instruction);
    instruction.replaceAllUsesWith(builder.CreateBitCast(
        builder.CreateExtractValue(flag->getOperand(0), 0), instruction.getType()));
  }
}

/// Names the parameters, and says that an array is passed by its address, as C would.
void declareParameters(Function &function, const Symbols::Kernel *kernel) {
  DISubprogram *source = function.getSubprogram();
  if (source == nullptr) {
    return;
  }
  LLVMContext &context = function.getContext();
  DIBuilder builder(*function.getParent());
  SmallVector<Metadata *, 8> types{nullptr};
  for (const auto &[parameter, dummy] : zip(function.args(), dummiesOf(function))) {
    DIType *type = dummy != nullptr ? dummy->getType() : nullptr;
    const unsigned rank = descriptor::rankOf(type);
    const bool isAddress = parameter.getType()->isPointerTy() && rank == 0;
    types.push_back(isAddress ? builder.createPointerType(type, 64) : nullptr);
    parameter.setName(dummy != nullptr ? dummy->getName() : "");
    if (kernel == nullptr || !parameter.getType()->isPointerTy()) {
      continue;
    }
    // The launch can then tell the kernel an array's extents, and the components of a value.
    const bool isValue = recordOf(dummy) && kernel->valueParameters.contains(parameter.getArgNo());
    if (rank != 0 || isValue) {
      const uint64_t bytes = isValue ? type->getSizeInBits() / 8 : descriptor::bytes(rank);
      parameter.addAttr(Attribute::getWithByValType(
          context, ArrayType::get(Type::getInt64Ty(context), divideCeil(bytes, 8))));
    }
  }
  source->replaceType(builder.createSubroutineType(builder.getOrCreateTypeArray(types)));
  source->replaceRetainedNodes({});
}

} // namespace

void normaliseDeviceCode(Module &module, const Symbols &symbols) {
  SetVector<Function *> functions;
  for (const std::string &symbol : symbols.deviceProcedures) {
    functions.insert(module.getFunction(symbol));
  }
  for (size_t index = 0; index < functions.size(); ++index) {
    Function *function = functions[index];
    if (function == nullptr || function->isDeclaration()) {
      continue;
    }
    const auto kernel = symbols.kernels.find(function->getName().str());
    declareParameters(*function, kernel != symbols.kernels.end() ? &kernel->second : nullptr);
    if (kernel != symbols.kernels.end()) {
      function->setCallingConv(CallingConv::PTX_Kernel);
      if (kernel->second.maxThreads != 0) {
        function->addFnAttr("nvvm.maxntid", std::to_string(kernel->second.maxThreads));
      }
    }
    readSpecialRegisters(*function);
    placeSharedVariables(*function);
    expandCalls(*function, symbols);
    mendCompareAndSwap(*function);
    // Contained procedures are device code without saying so.
    for (const CallInst *call : callsIn(*function)) {
      functions.insert(call->getCalledFunction());
    }
  }
}

} // namespace smemlint::fortran
