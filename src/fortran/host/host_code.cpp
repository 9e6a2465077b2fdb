#include "fortran/host/host_code.h"

#include "fortran/host/runtime.h"
#include "fortran/ir_tools.h"
#include "smemlint/modules/foreign_ir.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace smemlint::fortran {
namespace {

using namespace llvm;

constexpr StringLiteral kLaunch = "smemlint.launch";
constexpr unsigned kMaxDynamicSharedMemorySize = 8;
/// A larger procedure is followed only if it leads to a launch.
constexpr unsigned kLargestHelper = 3'000;

/// Descriptors are built up from a constant, whose fields only `instcombine` would look into.
void foldExtractions(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    auto *part = dyn_cast<ExtractValueInst>(&instruction);
    if (Value *inserted =
            part ? FindInsertedValue(part->getOperand(0), part->getIndices()) : nullptr) {
      part->replaceAllUsesWith(inserted);
    }
  }
}

/// None of these passes rewrites arithmetic, so expressions keep the user's form.
void propagateValues(Function &function) {
  for (const char *pipeline : {"sroa", "instsimplify,sroa"}) {
    modules::runPasses(function, pipeline);
    foldExtractions(function);
  }
  modules::runPasses(function, "instsimplify,simplifycfg,early-cse<memssa>,sroa,sccp,gvn,"
                               "instsimplify,simplifycfg");
}

/// The offset and the width of each component that is an integer or a logical.
std::vector<std::pair<uint64_t, unsigned>> integersIn(const DICompositeType &record) {
  std::vector<std::pair<uint64_t, unsigned>> integers;
  for (const DINode *node : record.getElements()) {
    const auto *member = dyn_cast<DIDerivedType>(node);
    const auto *type = member ? dyn_cast_or_null<DIBasicType>(member->getBaseType()) : nullptr;
    if (type != nullptr && type->getSizeInBits() <= 64 &&
        (type->getEncoding() == dwarf::DW_ATE_signed ||
         type->getEncoding() == dwarf::DW_ATE_boolean)) {
      integers.emplace_back(member->getOffsetInBits() / 8, type->getSizeInBits());
    }
  }
  return integers;
}

class Follower {
public:
  Follower(Module &module, const Symbols &symbols) : module_(module), symbols_(symbols) {}

  void run(function_ref<void(const HostCode &)> visit) {
    for (Function &function : module_) {
      markLaunches(function);
    }
    for (size_t index = 0; index < launchers_.size(); ++index) {
      for (User *user : launchers_[index]->users()) {
        if (auto *call = dyn_cast<CallInst>(user)) {
          launchers_.insert(call->getFunction());
        }
      }
    }
    for (Function *launcher : launchers_) {
      const bool onlyCallsItself = all_of(launcher->users(), [&](const User *user) {
        return isa<CallInst>(user) && cast<CallInst>(user)->getFunction() == launcher;
      });
      if (onlyCallsItself || launcher->hasAddressTaken()) {
        roots_.insert(launcher);
      }
    }
    for (size_t index = 0; index < roots_.size(); ++index) {
      follow(*roots_[index], visit);
    }
  }

private:
  void markLaunches(Function &function) {
    CallInst *configuration = nullptr;
    for (CallInst *call : callsIn(function)) {
      if (calleeOf(*call) == marker::kConfigure) {
        configuration = call;
      } else if (configuration != nullptr && symbols_.kernels.contains(calleeOf(*call).str())) {
        markLaunch(*std::exchange(configuration, nullptr), *call);
        launchers_.insert(&function);
      }
    }
  }

  void markLaunch(CallInst &configuration, CallInst &call) {
    IRBuilder<> builder(&call);
    SmallVector<Value *, 16> operands{builder.getInt64(sites_.size())};
    append_range(operands, configuration.args());
    operands.resize(LaunchSite::kArguments, builder.getInt32(0));
    LaunchSite &site = sites_.emplace_back(LaunchSite{cast<Function>(call.getCalledOperand())});
    const auto pass = [&](uint32_t parameter, uint64_t offset, Value *value) {
      site.arguments.push_back({.parameter = parameter,
                                .offset = static_cast<uint32_t>(offset),
                                .bytes = static_cast<uint32_t>(
                                    module_.getDataLayout().getTypeStoreSize(value->getType())),
                                .pointer = value->getType()->isPointerTy()});
      operands.push_back(value);
    };
    for (const auto &[index, dummy, value] :
         enumerate(dummiesOf(*site.kernel), paddedArguments(call))) {
      const unsigned rank = dummy != nullptr ? descriptor::rankOf(dummy->getType()) : 0;
      if (value == nullptr || value->getType()->isAggregateType() ||
          (rank != 0 && isa<ConstantPointerNull>(value))) {
        continue;
      }
      if (recordOf(dummy) != nullptr && value->getType()->isPointerTy() &&
          symbols_.kernels.at(site.kernel->getName().str()).valueParameters.contains(index)) {
        for (const auto &[offset, bits] : integersIn(*recordOf(dummy))) {
          pass(index, offset,
               builder.CreateLoad(builder.getIntNTy(bits),
                                  builder.CreatePtrAdd(value, builder.getInt64(offset))));
        }
        continue;
      }
      pass(index, 0, rank == 0 ? value : builder.CreateLoad(builder.getPtrTy(), value));
      for (unsigned axis = 0; axis < rank; ++axis) {
        const uint64_t offset = descriptor::offsetOf(descriptor::kExtent, axis);
        pass(index, offset, loadInteger(builder, value, offset));
      }
    }
    for (const std::string &symbol : symbols_.constantMemory) {
      GlobalVariable *variable = module_.getNamedGlobal(symbol);
      if (variable != nullptr && variable->getValueType()->isIntegerTy()) {
        site.variables.push_back({symbol, 0, variable->getValueType()->getIntegerBitWidth() / 8});
        operands.push_back(builder.CreateLoad(variable->getValueType(), variable));
      }
    }
    CallInst *launch = builder.CreateCall(
        module_.getOrInsertFunction(kLaunch, FunctionType::get(builder.getVoidTy(), true)),
        operands);
    // Two launches keep their own lines, however alike they are.
    launch->addFnAttr(Attribute::NoMerge);
    configuration.eraseFromParent();
    call.eraseFromParent();
  }

  /// One for each parameter, even if the caller's interface to the kernel is wrong.
  static SmallVector<Value *, 8> paddedArguments(CallInst &call) {
    SmallVector<Value *, 8> values(call.args());
    values.resize(cast<Function>(call.getCalledOperand())->arg_size());
    return values;
  }

  /// So that a list of sizes gives a list of launches.
  static void unrollLaunchLoops(Function &function) {
    const DominatorTree dominators(function);
    const LoopInfo loops(dominators);
    for (const CallInst *call : callsIn(function)) {
      Loop *loop = calleeOf(*call) == kLaunch ? loops.getLoopFor(call->getParent()) : nullptr;
      if (loop != nullptr) {
        addStringMetadataToLoop(loop, "llvm.loop.unroll.full", 1);
      }
    }
    modules::runPasses(function, "loop(loop-unroll-full)");
  }

  void follow(Function &root, function_ref<void(const HostCode &)> visit) {
    ValueToValueMapTy clones;
    HostCode code{*CloneFunction(&root, clones)};
    for (const auto &[parameter, dummy] : zip(code.function.args(), dummiesOf(root))) {
      if (dummy != nullptr) {
        code.outside[&parameter] = {dummy->getName().str(), dummy->getType(),
                                    symbolic::Unknown::Origin::Input};
      }
    }
    modules::inlineCalls(code.function, [&](const Function &callee) {
      return is_contained(launchers_, &callee) || callee.getInstructionCount() <= kLargestHelper;
    });
    RuntimeModel runtime(code.function, symbols_);
    runtime.apply();
    propagateValues(code.function);
    unrollLaunchLoops(code.function);
    propagateValues(code.function);
    runtime.listOutside(code.outside);
    for (CallInst *call : callsIn(code.function)) {
      noteCall(*call, code);
    }
    visit(code);
    code.function.eraseFromParent();
  }

  void noteCall(CallInst &call, HostCode &code) {
    if (calleeOf(call) == kLaunch) {
      code.launches.emplace_back(&sites_[cast<ConstantInt>(call.getArgOperand(0))->getZExtValue()],
                                 &call);
    } else if (calleeOf(call) == kOptIn) {
      const auto *attribute = dyn_cast<ConstantInt>(call.getArgOperand(1));
      if (attribute == nullptr || attribute->equalsInt(kMaxDynamicSharedMemorySize)) {
        code.optIns.push_back({dyn_cast<Function>(call.getArgOperand(0)), &call});
      }
    } else if (launchers_.contains(call.getCalledFunction())) {
      // It was not inlined, so it is followed by itself, with unknown arguments.
      roots_.insert(call.getCalledFunction());
    }
  }

  Module &module_;
  const Symbols &symbols_;
  std::vector<LaunchSite> sites_;
  SetVector<Function *> launchers_; ///< The procedures that lead to a launch.
  SetVector<Function *> roots_;
};

} // namespace

void followHostCode(Module &module, const Symbols &symbols,
                    function_ref<void(const HostCode &)> visit) {
  Follower(module, symbols).run(visit);
}

} // namespace smemlint::fortran
