#include "fortran/host/launches.h"

#include "fortran/host/translator.h"
#include "smemlint/modules/foreign_ir.h"
#include "smemlint/symbolic/expressions.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace smemlint::fortran {
namespace {

using symbolic::Expr;
using symbolic::ExprId;
using symbolic::kNoExpr;
using symbolic::Launch;

/// Every expression that the launch itself refers to, but for its guards.
std::vector<ExprId *> rootsOf(Launch &launch) {
  std::vector<ExprId *> roots{&launch.dynamicBytes, &launch.optInBytes};
  for (size_t axis = 0; axis < 3; ++axis) {
    roots.insert(roots.end(), {&launch.grid[axis], &launch.block[axis]});
  }
  for (symbolic::Argument &argument : launch.arguments) {
    roots.push_back(&argument.value);
  }
  for (symbolic::Variable &variable : launch.variables) {
    roots.push_back(&variable.value);
  }
  return roots;
}

/// Keeps the guards that share an unknown with the launch, directly or through other guards.
void dropUnrelatedGuards(Launch &launch) {
  std::vector<ExprId> kept;
  for (const ExprId *root : rootsOf(launch)) {
    kept.push_back(*root);
  }
  const size_t roots = kept.size();
  for (size_t before = 0; before != kept.size();) {
    before = kept.size();
    const std::vector<bool> used = symbolic::unknownsOf(launch, kept);
    std::erase_if(launch.guards, [&](ExprId guard) {
      const bool related = symbolic::overlap(used, symbolic::unknownsOf(launch, {&guard, 1}));
      if (related) {
        kept.push_back(guard);
      }
      return related;
    });
  }
  launch.guards.assign(kept.begin() + roots, kept.end());
}

/// Keeps only what a launch uses, numbered in the order of use.
class Compactor {
public:
  explicit Compactor(Launch from) : from_(std::move(from)), to_(from_) {
    to_.expressions.clear();
    to_.unknowns.clear();
    to_.guardPlaces.clear();
  }

  Launch run() && {
    for (ExprId *root : rootsOf(to_)) {
      *root = copy(*root);
    }
    for (ExprId &guard : to_.guards) {
      const auto place = from_.guardPlaces.find(guard);
      guard = copy(guard);
      if (place != from_.guardPlaces.end()) {
        to_.guardPlaces[guard] = place->second;
      }
    }
    return std::move(to_);
  }

private:
  ExprId copy(ExprId id) {
    if (id == kNoExpr || copies_.contains(id)) {
      return id == kNoExpr ? id : copies_[id];
    }
    Expr expr = from_.expressions[id];
    if (expr.kind == Expr::Kind::Unknown) {
      return copies_[id] = symbolic::addUnknown(to_, from_.unknowns[expr.value]);
    }
    for (ExprId &operand : expr.operands) {
      operand = copy(operand);
    }
    to_.expressions.push_back(expr);
    return copies_[id] = to_.expressions.size() - 1;
  }

  Launch from_;
  Launch to_;
  std::map<ExprId, ExprId> copies_;
};

bool isSame(Launch &a, Launch &b) {
  const auto value = [](const ExprId *root) { return *root; };
  return a.location == b.location && a.callers == b.callers && a.expressions == b.expressions &&
         a.guards == b.guards && std::ranges::equal(rootsOf(a), rootsOf(b), {}, value, value);
}

class LaunchReader {
public:
  LaunchReader(const HostCode &code, const ControlFlow &flow, const llvm::CallInst &call)
      : code_(code), flow_(flow), call_(call), translator_(code, flow, *call.getParent(), launch_) {
  }

  Launch read(const LaunchSite &site, bool optsInElsewhere) && {
    for (const llvm::DILocation *place = call_.getDebugLoc(); place != nullptr;
         place = place->getInlinedAt()) {
      (place == call_.getDebugLoc() ? launch_.location : launch_.callers.emplace_back()) =
          modules::locate(*place);
    }
    for (unsigned axis = 0; axis < 3; ++axis) {
      launch_.grid[axis] = translator_.valueOf(call_.getArgOperand(LaunchSite::kGrid + axis));
      launch_.block[axis] = translator_.valueOf(call_.getArgOperand(LaunchSite::kBlock + axis));
    }
    launch_.dynamicBytes = translator_.valueOf(call_.getArgOperand(LaunchSite::kBytes));
    unsigned operand = LaunchSite::kArguments;
    addKnown(site.arguments, launch_.arguments, operand);
    addKnown(site.variables, launch_.variables, operand);
    readOptIn(*site.kernel, optsInElsewhere);
    readGuards();
    dropUnrelatedGuards(launch_);
    return Compactor(std::move(launch_)).run();
  }

private:
  template <typename Scalar>
  void addKnown(const std::vector<Scalar> &all, std::vector<Scalar> &known, unsigned &operand) {
    for (Scalar scalar : all) {
      scalar.value = scalarOf(*call_.getArgOperand(operand++));
      if (scalar.value != kNoExpr) {
        known.push_back(std::move(scalar));
      }
    }
  }

  ExprId scalarOf(const llvm::Value &value) {
    if (value.getType()->isIntegerTy()) {
      return translator_.valueOf(&value);
    }
    if (const auto *real = llvm::dyn_cast<llvm::ConstantFP>(&value)) {
      return symbolic::addConstant(launch_, real->getValue().bitcastToAPInt().getLimitedValue());
    }
    if (llvm::isa<llvm::ConstantPointerNull>(value)) {
      return symbolic::addConstant(launch_, 0);
    }
    return value.getType()->isPointerTy() && llvm::isKnownNonZero(&value, call_.getDataLayout())
               ? symbolic::addConstant(launch_, 1)
               : kNoExpr;
  }

  void readOptIn(const llvm::Function &kernel, bool elsewhere) {
    std::vector<const llvm::CallInst *> calls;
    for (const HostCode::OptIn &optIn : code_.optIns) {
      if (optIn.kernel == nullptr || optIn.kernel == &kernel) {
        calls.push_back(optIn.call);
      }
    }
    if (calls.size() == 1 && flow_.dominators.dominates(calls.front(), &call_)) {
      launch_.optInBytes = translator_.valueOf(calls.front()->getArgOperand(2));
    } else if (!calls.empty() || elsewhere) {
      launch_.optInBytes = translator_.opaque("the opt-in");
    }
  }

  void readGuards() {
    for (const llvm::DomTreeNode *node = flow_.dominators.getNode(call_.getParent());
         node != nullptr && node->getIDom() != nullptr; node = node->getIDom()) {
      const llvm::DebugLoc &test = node->getIDom()->getBlock()->getTerminator()->getDebugLoc();
      addGuard(translator_.conditionOf(*node->getBlock()), test.get());
    }
  }

  void addGuard(ExprId guard, const llvm::DILocation *place) {
    const Expr expr = launch_.expressions[guard];
    if (!seen_.insert(guard).second) {
      return;
    }
    if (expr.kind == Expr::Kind::Apply && expr.op == program::Op::And &&
        translator_.isTruth(guard)) {
      addGuard(expr.operands[0], place);
      addGuard(expr.operands[1], place);
      return;
    }
    launch_.guards.push_back(guard);
    if (place != nullptr && place->getLine() != 0) {
      launch_.guardPlaces[guard] = modules::locate(*place);
    }
  }

  const HostCode &code_;
  const ControlFlow &flow_;
  const llvm::CallInst &call_;
  Launch launch_;
  Translator translator_;
  std::set<ExprId> seen_;
};

} // namespace

std::map<std::string, std::vector<Launch>> readLaunches(llvm::Module &module,
                                                        const Symbols &symbols) {
  std::map<std::string, std::vector<Launch>> launches;
  followHostCode(module, symbols, [&](const HostCode &code) {
    const ControlFlow flow(code.function);
    for (const auto &[site, call] : code.launches) {
      // All that can be done with a kernel but to launch it is to hand it to CUDA.
      const bool optsInElsewhere =
          !code.function.hasFnAttribute(kMainProgram) && !site->kernel->use_empty();
      Launch launch = LaunchReader(code, flow, *call).read(*site, optsInElsewhere);
      std::vector<Launch> &known = launches[site->kernel->getName().str()];
      if (llvm::none_of(known, [&](Launch &other) { return isSame(launch, other); })) {
        known.push_back(std::move(launch));
      }
    }
  });
  return launches;
}

} // namespace smemlint::fortran
