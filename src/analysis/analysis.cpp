#include "smemlint/analysis/analysis.h"

#include "analysis/codec.h"
#include "analysis/other_targets.h"
#include "analysis/result_cache.h"
#include "analysis/workers.h"
#include "smemlint/frontend/inputs.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Threading.h>

#include <cstdlib>
#include <map>

namespace smemlint::analysis {
namespace {

struct Unit {
  Job job;
  UnitResult result;

  [[nodiscard]] const std::string &file() const { return job.request.command.file; }
  [[nodiscard]] bool hostOnly() const { return job.request.command.hostOnly; }
};

/// `launch` for `_ZN2ns6launchEi`.
std::string plainName(const std::string &symbol) {
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(symbol.c_str())) {
    return symbol;
  }
  const std::unique_ptr<char, decltype(&std::free)> name(
      demangler.getFunctionBaseName(nullptr, nullptr), &std::free);
  return name ? name.get() : symbol;
}

bool mentionsAny(const std::string &file, const std::set<std::string> &names) {
  const auto buffer = llvm::MemoryBuffer::getFile(file);
  return buffer && llvm::any_of(names, [&](const std::string &name) {
           return (*buffer)->getBuffer().contains(name);
         });
}

/// One call of analyse().
class Run {
public:
  Run(const std::vector<Job> &jobs, const RunOptions &options)
      : options_(options), cache_(options.cacheDirectory) {
    for (const Job &job : jobs) {
      units_.push_back({job});
    }
  }

  Analysis finish() {
    if (!analyseAll(deviceUnits()) || !analyseAll(hostUnitsThatMayCallWrappers()) ||
        !analyseAll(linkWrapperCalls()) || !linkDeviceCalls() || !checkOtherTargets()) {
      return {.cancelled = true};
    }
    cache_.prune();
    return collect();
  }

private:
  std::vector<Unit *> deviceUnits() {
    std::vector<Unit *> chosen;
    for (Unit &unit : units_) {
      if (!unit.hostOnly()) {
        chosen.push_back(&unit);
      }
    }
    return chosen;
  }

  /// Most host files name no launch wrapper, and are not worth a parse.
  std::vector<Unit *> hostUnitsThatMayCallWrappers() {
    std::set<std::string> names;
    for (const Unit &unit : units_) {
      for (const std::string &symbol : unit.result.openWrappers) {
        names.insert(plainName(symbol));
      }
    }
    std::vector<Unit *> chosen;
    for (Unit &unit : units_) {
      if (unit.hostOnly() && !names.empty() && mentionsAny(unit.file(), names)) {
        chosen.push_back(&unit);
      }
    }
    return chosen;
  }

  /// Gives units the calls that others make to their wrappers. Returns those that learn from it.
  std::vector<Unit *> linkWrapperCalls() {
    std::map<std::string, std::vector<host::ExternalCall>> callsBySymbol;
    for (const Unit &unit : units_) {
      for (const host::ExternalCall &call : unit.result.externalCalls) {
        callsBySymbol[call.symbol].push_back(call);
      }
    }
    std::vector<Unit *> chosen;
    for (Unit *unit : deviceUnits()) {
      std::vector<host::ExternalCall> calls;
      for (const std::string &symbol : unit->result.openWrappers) {
        llvm::append_range(calls, callsBySymbol[symbol]);
      }
      if (llvm::any_of(calls, [](const auto &call) { return !call.values.empty(); })) {
        llvm::append_range(unit->job.request.callsFromOtherFiles, calls);
        chosen.push_back(unit);
      }
    }
    return chosen;
  }

  /// Of several files that define a device function, the nearest is taken to be linked. Null if
  /// that is not one file.
  static const Unit *chooseLibrary(const Unit &caller, const std::vector<const Unit *> &definers) {
    std::map<size_t, std::map<std::string, const Unit *>> byNearness;
    for (const Unit *definer : definers) {
      const Unit *&version =
          byNearness[frontend::sharedDepth(definer->file(), caller.file())][definer->file()];
      if (version == nullptr ||
          definer->job.request.command.architecture == caller.job.request.command.architecture) {
        version = definer;
      }
    }
    return byNearness.empty() || byNearness.rbegin()->second.size() != 1
               ? nullptr
               : byNearness.rbegin()->second.begin()->second;
  }

  /// Gives units the files that define the device functions that they call, and analyses them
  /// again. A library may call into further files, which takes another round.
  bool linkDeviceCalls() {
    std::map<std::string, std::vector<const Unit *>> definers;
    for (const Unit *unit : deviceUnits()) {
      for (const std::string &symbol : unit->result.deviceFunctions) {
        definers[symbol].push_back(unit);
      }
    }
    std::vector<Unit *> chosen;
    for (Unit *unit : deviceUnits()) {
      std::vector<frontend::CompileCommand> &libraries = unit->job.libraries;
      const size_t before = libraries.size();
      for (const std::string &symbol : unit->result.undefinedFunctions) {
        const Unit *library = chooseLibrary(*unit, definers[symbol]);
        if (library != nullptr && library->file() != unit->file() &&
            llvm::none_of(libraries,
                          [&](const auto &one) { return one.file == library->file(); })) {
          libraries.push_back(library->job.request.command);
        }
      }
      if (libraries.size() > before) {
        chosen.push_back(unit);
      }
    }
    return chosen.empty() || (analyseAll(chosen) && linkDeviceCalls());
  }

  bool checkOtherTargets() {
    for (const Unit *unit : deviceUnits()) {
      for (Job &job : capacityJobs(unit->job, unit->result.largeKernels)) {
        otherTargets_.push_back({std::move(job)});
      }
    }
    const auto pointers = llvm::make_pointer_range(otherTargets_);
    return analyseAll({pointers.begin(), pointers.end()});
  }

  /// Takes what the cache has. Returns the other units, the largest first so that none ends late.
  std::vector<Unit *> withoutCached(const std::vector<Unit *> &units) {
    std::multimap<uint64_t, Unit *, std::greater<>> bySize;
    for (Unit *unit : units) {
      if (std::optional<UnitResult> cached = cache_.find(unit->job)) {
        unit->result = std::move(*cached);
        ++done_;
      } else {
        uint64_t bytes = 0;
        bySize.emplace(llvm::sys::fs::file_size(unit->file(), bytes) ? 0 : bytes, unit);
      }
    }
    const auto sorted = llvm::make_second_range(bySize);
    return {sorted.begin(), sorted.end()};
  }

  bool analyseAll(const std::vector<Unit *> &units) {
    total_ += units.size();
    const std::vector<Unit *> queue = withoutCached(units);
    if (queue.empty()) {
      return true;
    }
    showProgress(*queue.front());
    const WorkerOptions options{.parallelism =
                                    options_.parallelism != 0
                                        ? options_.parallelism
                                        : llvm::hardware_concurrency().compute_thread_count(),
                                .timeLimitSeconds = options_.timeLimitSeconds,
                                .memoryLimitMiB = options_.memoryLimitMiB,
                                .inProcess = std::getenv("SMEMLINT_IN_PROCESS") != nullptr,
                                .isCancelled = options_.isCancelled};
    SpareCores spare(options);
    size_t left = queue.size();
    spare.setTasksLeft(left);
    const Task task = [&](size_t index, const Send &send) {
      analyseUnit(queue[index]->job, spare, [&](const UnitResult &piece) { send(encode(piece)); });
    };
    const OnFinished onFinished = [&](size_t index, const WorkerOutcome &outcome) {
      spare.setTasksLeft(--left);
      accept(*queue[index], outcome);
    };
    return runWorkers(queue.size(), task, onFinished, options);
  }

  void accept(Unit &unit, const WorkerOutcome &outcome) {
    std::vector<UnitResult> pieces;
    for (const std::string &message : outcome.messages) {
      std::optional<UnitResult> piece = decodeResult(message);
      if (!piece) {
        break;
      }
      pieces.push_back(std::move(*piece));
    }
    unit.result = assemble(unit.job, std::move(pieces),
                           outcome.failure.empty() ? "ended early" : outcome.failure);
    cache_.store(unit.job, unit.result);
    ++done_;
    showProgress(unit);
  }

  void showProgress(const Unit &unit) const {
    if (options_.onProgress) {
      options_.onProgress(done_, total_, unit.file());
    }
  }

  Analysis collect() {
    Analysis analysis;
    std::vector<Report> reports;
    std::set<std::string> files;
    std::set<std::string> notices;
    for (Unit &unit : units_) {
      UnitResult &result = unit.result;
      analysis.dependencies.push_back(std::move(result.dependencies));
      if (unit.hostOnly()) {
        result.notices = lostCallNotices(unit);
      } else {
        files.insert(unit.file());
        reports.push_back(std::move(result.report));
        analysis.launches += result.launches;
      }
      llvm::append_range(result.notices, entryNotices(unit));
      for (const std::string &notice : result.notices) {
        if (notices.insert(notice).second) {
          analysis.notices.push_back(notice);
        }
      }
    }
    for (Unit &unit : otherTargets_) {
      reports.push_back(capacityFindings(std::move(unit.result.report)));
    }
    analysis.report = mergeReports(std::move(reports));
    analysis.report.files = files.size();
    return analysis;
  }

  /// A host file that fails costs launch facts, but no kernel.
  static std::vector<std::string> lostCallNotices(const Unit &unit) {
    std::vector<std::string> notices;
    for (const InputError &error : unit.result.report.errors) {
      if (error.fatal) {
        notices.push_back("calls in " + unit.file() + " are not followed: " + error.message);
      }
    }
    return notices;
  }

  /// What is wrong with a unit's entry in the database, unless that is among its errors.
  static std::vector<std::string> entryNotices(const Unit &unit) {
    std::vector<std::string> notices;
    for (const InputError &problem : unit.job.request.command.problems) {
      if (!problem.fatal) {
        notices.push_back(problem.location.file + ": " + problem.message);
      }
    }
    return notices;
  }

  const RunOptions &options_;
  ResultCache cache_;
  std::vector<Unit> units_;
  std::vector<Unit> otherTargets_;
  size_t done_ = 0;
  size_t total_ = 0;
};

} // namespace

Analysis analyse(const std::vector<Job> &jobs, const RunOptions &options) {
  return Run(jobs, options).finish();
}

} // namespace smemlint::analysis
