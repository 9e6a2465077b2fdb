#include "smemlint/host/host_facts.h"

#include "host/ast/ast_code.h"
#include "host/interpreter/interpreter.h"
#include "host/interpreter/kernel_linking.h"

#include <llvm/ADT/STLExtras.h>

namespace smemlint::host {
namespace {

using Mode = Interpreter::Mode;

// Steps of the interpreter. Once a translation unit has had its share, each root gets only a few.
constexpr uint64_t kRootSteps = 1500000;
constexpr uint64_t kUnitSteps = 4000000;
constexpr uint64_t kLateRootSteps = 20000;

/// Decides which functions to run as roots, and in which order.
class Collector {
public:
  Collector(clang::ASTContext &context, unsigned architecture)
      : code_(context), interpreter_(code_, terms_, sightings_, architecture) {}

  HostFacts collect(const std::vector<ExternalCall> &callsFromOtherFiles) {
    for (Function *function : code_.functions()) {
      runEntryPoint(*function, callsFromOtherFiles);
    }
    for (const Mode mode : {Mode::Fallback, Mode::Speculative}) {
      for (Function *function : code_.functions()) {
        if (needsFallback(*function, mode)) {
          run(*function, mode);
        }
      }
    }
    for (const auto &[kernel, sightings] : sightings_.launches) {
      const bool optedIn =
          sightings_.optedIn.contains(kernel) || sightings_.optedIn.contains(nullptr);
      addLaunches(*kernel, summarise(sightings, optedIn, terms_, code_));
    }
    for (Function *function : code_.functions()) {
      if (function->kernel) {
        importLaunches(*function, callsFromOtherFiles);
      }
    }
    facts_.externalCalls = std::move(sightings_.externalCalls);
    return std::move(facts_);
  }

private:
  void addLaunches(const Function &kernel, std::vector<Launch> launches) {
    const std::string symbol = code_.symbolOf(kernel);
    for (const Launch &launch : launches) {
      if (kernel.foreign && launch.reached) {
        sightings_.add(exportLaunch(symbol, launch));
      }
    }
    facts_.launches[symbol] = std::move(launches);
  }

  /// A kernel that its own file does not launch is open to the others, as a wrapper is.
  void importLaunches(Function &kernel, const std::vector<ExternalCall> &calls) {
    if (sightings_.launches.contains(&kernel)) {
      return;
    }
    const std::string &symbol = facts_.openWrappers.emplace_back(code_.symbolOf(kernel));
    for (const ExternalCall &call : calls) {
      if (call.symbol == symbol) {
        facts_.launches[symbol].push_back(importLaunch(call, code_.parametersOf(kernel)));
      }
    }
  }

  void run(Function &function, Mode mode, const ExternalCall *call = nullptr) {
    const bool ample =
        interpreter_.steps() < kUnitSteps && (function.launches || function.name == "main");
    interpreter_.run(function, mode, ample ? kRootSteps : kLateRootSteps, call);
  }

  /// Runs a function for each call from another file, or else once if nothing here has called it.
  void runEntryPoint(Function &function, const std::vector<ExternalCall> &calls) {
    if (!function.followable || (!function.launches && !function.callsForeign)) {
      return;
    }
    if (function.exported && function.launches && !code_.parametersOf(function).empty()) {
      const std::string &symbol = facts_.openWrappers.emplace_back(code_.symbolOf(function));
      for (const ExternalCall &call : calls) {
        if (call.symbol == symbol) {
          run(function, Mode::Faithful, &call);
        }
      }
    }
    if (function.name == "main" && !code_.parametersOf(function).empty()) {
      // The defaults, which a run with no options shows, are the likeliest values.
      const ExternalCall noOptions{.values = {{.value = 1}}};
      run(function, Mode::Faithful, &noOptions);
      run(function, Mode::OtherSites);
    }
    const bool entersFromOutside = !function.called || (function.exported && !hasMain_);
    if (entersFromOutside && !interpreter_.hasRun(function)) {
      run(function, Mode::Faithful);
    }
  }

  /// A function in dead code, or behind a call that was not followed, still tells how the kernels
  /// that it names are meant to be launched.
  [[nodiscard]] bool needsFallback(const Function &function, Mode mode) const {
    if (mode == Mode::Fallback && function.launches && !interpreter_.hasRun(function)) {
      return true;
    }
    return llvm::any_of(function.references, [&](Function *target) {
      return target->kernel && !sightings_.launches.contains(target);
    });
  }

  AstCode code_;
  Terms terms_;
  Sightings sightings_;
  Interpreter interpreter_;
  HostFacts facts_;
  bool hasMain_ = llvm::any_of(code_.functions(),
                               [](const Function *function) { return function->name == "main"; });
};

} // namespace

HostFacts collectHostFacts(clang::ASTContext &context, unsigned architecture,
                           const std::vector<ExternalCall> &callsFromOtherFiles) {
  return Collector(context, architecture).collect(callsFromOtherFiles);
}

} // namespace smemlint::host
