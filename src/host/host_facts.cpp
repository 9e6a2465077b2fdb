#include "smemlint/host/host_facts.h"

#include "host/ast/ast_code.h"
#include "host/interpreter/interpreter.h"
#include "host/other_devices.h"
#include "host/summary/kernel_launches.h"
#include "host/summary/kernel_linking.h"

#include <llvm/ADT/STLExtras.h>

namespace smemlint::host {
namespace {

using Mode = Interpreter::Mode;
using EntryPoint = Interpreter::EntryPoint;

// Steps of the interpreter. Once a translation unit has had its share, each run gets only a few.
constexpr uint64_t kRunSteps = 2000000;
constexpr uint64_t kUnitSteps = 8000000;
constexpr uint64_t kLateRunSteps = 20000;

/// Decides which functions to run as entry points, and in which order.
class Collector {
public:
  Collector(clang::ASTContext &context, unsigned architecture,
            const std::vector<ExternalCall> &callsFromOtherFiles)
      : code_(context), interpreter_(code_, terms_, sightings_, architecture),
        calls_(callsFromOtherFiles) {}

  HostFacts collect() {
    for (Function *function : code_.functions()) {
      if (function->followable && !function->library &&
          (function->launches || function->callsForeign)) {
        runIfEntryPoint(*function);
      }
    }
    runUnfollowed();
    for (const Mode mode : {Mode::Fallback, Mode::Speculative}) {
      for (Function *function : code_.functions()) {
        if (needsFallback(*function, mode)) {
          run({*function, mode});
        }
      }
    }
    for (auto &[kernel, launches] : launchesByKernel(sightings_, terms_, code_)) {
      addLaunches(*kernel, std::move(launches));
    }
    for (Function *function : code_.functions()) {
      if (function->kernel && !function->library) {
        importLaunches(*function);
      }
    }
    facts_.externalCalls = distinctCalls(sightings_.externalCalls);
    return std::move(facts_);
  }

  [[nodiscard]] bool askedForDevice() const { return sightings_.askedForDevice; }

private:
  void addLaunches(const Function &kernel, std::vector<Launch> launches) {
    const std::string symbol = code_.symbolOf(kernel);
    for (const Launch &launch : launches) {
      if (kernel.foreign && launch.reached) {
        sightings_.externalCalls.push_back(exportLaunch(symbol, launch));
      }
    }
    facts_.launches[symbol] = std::move(launches);
  }

  /// A kernel is open to launches from other files, as a wrapper is to calls.
  void importLaunches(Function &kernel) {
    if (!kernel.exported) {
      return;
    }
    const std::string &symbol = facts_.openWrappers.emplace_back(code_.symbolOf(kernel));
    for (const ExternalCall &call : calls_) {
      if (call.symbol == symbol) {
        std::vector<Launch> &launches = facts_.launches[symbol];
        std::erase_if(launches, [](const Launch &launch) { return !launch.reached; });
        launches.push_back(importLaunch(call, code_.parametersOf(kernel)));
      }
    }
  }

  bool run(const EntryPoint &entry) {
    const bool ample =
        interpreter_.steps() < kUnitSteps && (entry.function.launches || entry.function.isMain());
    const size_t known = sightings_.launches.size();
    const bool finished = interpreter_.run(entry, ample ? kRunSteps : kLateRunSteps);
    for (const Sighting &sighting : llvm::drop_begin(sightings_.launches, known)) {
      launched_.insert(sighting.kernel);
    }
    return finished;
  }

  /// If the run does not end, what the function leads to must be covered in other ways.
  void runToEnd(const EntryPoint &entry) {
    if (entry.call == nullptr) {
      ranOnUnknowns_.insert(&entry.function);
    }
    if (!run(entry)) {
      giveUp(entry.function);
    }
  }

  void giveUp(const Function &function) {
    for (Function *target : function.references) {
      if (target->foreign) {
        sightings_.externalCalls.push_back({code_.symbolOf(*target)});
      }
      if (target->kernel) {
        sightings_.gaps.push_back({Gap::Kind::OutOfSteps, target});
      } else if (target->launches || target->callsForeign) {
        sightings_.unfollowed.insert(target);
      }
    }
  }

  /// Returns whether there are any.
  bool runCallsFromOtherFiles(Function &function) {
    if (!function.exported || !function.launches || code_.parametersOf(function).empty()) {
      return false;
    }
    const std::string symbol = facts_.openWrappers.emplace_back(code_.symbolOf(function));
    bool any = false;
    for (const ExternalCall &call : calls_) {
      if (call.symbol == symbol) {
        runToEnd({.function = function, .call = &call});
        any = true;
      }
    }
    return any;
  }

  void runIfEntryPoint(Function &function) {
    if (function.isMain()) {
      // A run with no options shows the defaults as fixed values.
      if (!code_.parametersOf(function).empty()) {
        const ExternalCall noOptions{.values = {{.value = 1}}};
        run({.function = function, .call = &noOptions});
      }
      runToEnd({function});
    } else if (function.onDevice) {
      if (function.launches && (function.kernel || !function.called)) {
        runToEnd({.function = function, .origin = Origin::Opaque});
      }
    } else if (!runCallsFromOtherFiles(function)) {
      const bool open = function.exported && !hasMain_;
      if (!interpreter_.hasRun(function) && (open || !function.called)) {
        runToEnd({function});
      } else if (open && function.launches) {
        // The calls in sight may well be all that there are.
        runToEnd({.function = function, .origin = Origin::Opaque});
      }
    }
  }

  void runUnfollowed() {
    // Each run may add more.
    for (size_t index = 0; index < sightings_.unfollowed.size(); ++index) {
      Function &function = *sightings_.unfollowed[index];
      // A function that is only registered, as with Python, gets its arguments from outside.
      const bool registered = function.addressTaken && !interpreter_.hasRun(function);
      if (!function.followable) {
        giveUp(function);
      } else if (!ranOnUnknowns_.contains(&function)) {
        runToEnd({.function = function, .origin = registered ? Origin::Input : Origin::Opaque});
      }
    }
  }

  /// A function in dead code still tells how the kernels that it names are meant to be launched.
  [[nodiscard]] bool needsFallback(const Function &function, Mode mode) const {
    if (!function.followable || function.library) {
      return false;
    }
    if (mode == Mode::Fallback && function.launches && !interpreter_.hasRun(function)) {
      return true;
    }
    return llvm::any_of(function.references, [&](const Function *target) {
      return target->kernel && !launched_.contains(target);
    });
  }

  AstCode code_;
  Terms terms_;
  Sightings sightings_;
  Interpreter interpreter_;
  const std::vector<ExternalCall> &calls_;
  HostFacts facts_;
  llvm::DenseSet<const Function *> launched_;
  llvm::DenseSet<const Function *> ranOnUnknowns_;
  bool hasMain_ = llvm::any_of(code_.functions(), std::mem_fn(&Function::isMain));
};

} // namespace

HostFacts collectHostFacts(clang::ASTContext &context, unsigned architecture,
                           const std::vector<ExternalCall> &callsFromOtherFiles) {
  Collector collector(context, architecture, callsFromOtherFiles);
  HostFacts facts = collector.collect();
  if (collector.askedForDevice()) {
    addLaunchesOnOtherDevices(facts, [&](unsigned capability) {
      return Collector(context, capability, callsFromOtherFiles).collect();
    });
  }
  return facts;
}

} // namespace smemlint::host
