#pragma once

#include "host/interpreter/device_facts.h"
#include "host/interpreter/sightings.h"

#include <llvm/ADT/DenseSet.h>

#include <map>

namespace smemlint::host {

/// Runs host code on terms. Both sides of an unknown condition run, and their paths join again.
///
/// Every launch that a run of the real code makes is among the sightings, for some values of the
/// unknowns, or else lies in a function that Sightings::unfollowed lists.
class Interpreter {
public:
  enum class Mode : uint8_t {
    Faithful,
    /// For code that is not seen to be reached, and marks its launches so.
    Fallback,
    /// As Fallback, and also takes the branches of the entry point that its values rule out.
    Speculative,
  };

  struct EntryPoint {
    Function &function;
    Mode mode = Mode::Faithful;
    Origin origin = Origin::Input;      ///< Of its arguments.
    const ExternalCall *call = nullptr; ///< Gives those that are known.
  };

  Interpreter(HostCode &code, Terms &terms, Sightings &sightings, unsigned architecture)
      : code_(code), terms_(terms), sightings_(sightings), device_(terms, architecture) {}

  /// Returns whether `steps` were enough.
  bool run(const EntryPoint &entry, uint64_t steps);
  [[nodiscard]] bool hasRun(const Function &function) const {
    return finished_.contains(&function);
  }
  [[nodiscard]] uint64_t steps() const { return steps_; }

private:
  using Kind = Node::Kind;
  using Values = llvm::SmallVector<TermId, 8>;

  struct Frame {
    Function *function = nullptr;
    const clang::Stmt *call = nullptr;
    std::vector<TermId> slots;
    std::vector<std::pair<int64_t, Path>> jumps; ///< Paths that wait at a label ahead.
  };

  /// A call whose operands have been evaluated.
  struct Invocation {
    const Node &node;
    TermId result; ///< Where to build an aggregate.
    std::span<const TermId> arguments;
  };

  // entry_points.cpp
  void callEntryPoint(const EntryPoint &entry);
  TermId entryArgument(const EntryPoint &entry, const Parameter &parameter, uint32_t index);
  bool keepOnlyStatics();
  bool widenStatics(const Heap &before, Changes &changes);

  // interpreter.cpp
  TermId evaluate(const Node *node);
  TermId evaluateLoad(const Node &node);
  TermId evaluateWrite(const Node &node);
  TermId evaluateBinary(const Node &node);
  TermId evaluateSequence(const Node &node);
  TermId evaluateIf(const Node &node);
  void evaluateSwitch(const Node &node);
  void evaluateTry(const Node &node);
  void jump(int64_t label, Path path);
  void arrive(int64_t label);
  TermId slot(uint32_t index);
  TermId global(Global &global);
  TermId load(TermId address, const Type &type) { return memory_.load(path_.heap, address, type); }
  void store(TermId address, const Type &type, TermId value) {
    memory_.store(path_.heap, address, type, value);
  }
  /// Runs both sides, each on its own path, unless the condition is settled.
  TermId branch(TermId condition, llvm::function_ref<TermId()> then,
                llvm::function_ref<TermId()> otherwise, const clang::Stmt *place = nullptr);
  /// Runs `use` for each value that a choice may give, on the path where it does.
  TermId forEachChoice(TermId value, llvm::function_ref<TermId(TermId)> use);
  [[nodiscard]] bool speculating() const;
  TermId unsettle(const Node *node);
  void forgetLocalsRead(const Node *node);

  // loops.cpp
  void evaluateLoop(const Node &loop);
  [[nodiscard]] bool endsWithInput(const Path &exit, TermId newest);
  bool stopsAtOverflow(TermId variable, const Type &type, const Heap &before);
  void summariseLoop(const Node &loop, const Heap &otherTrip);
  bool useClosedForms(Heap &entry, const Changes &changes, TermId newest);
  TermId closedForm(const Change &change, TermId next, TermId trip, TermId newest);

  // calls.cpp
  TermId evaluateCall(const Node &node);
  TermId callVirtual(Function &method, const Invocation &invocation);
  TermId call(Function &function, const Invocation &invocation);
  TermId callRemembered(Function &function, const Invocation &invocation);
  TermId callHelper(Function &function, const Invocation &invocation);
  TermId enter(Function &function, const clang::Stmt *call, TermId result,
               std::span<const TermId> arguments, const Type &type);
  void noteExternalCall(Function &function, const Invocation &invocation);

  // unknown_calls.cpp
  TermId callThroughUnknown(TermId callee, const Invocation &invocation);
  TermId callUnknown(Function *function, const Invocation &invocation);
  Origin originOfResults(const Function *function, const Invocation &invocation);
  TermId resultOfUnknown(Function *function, const Invocation &invocation, Origin origin);
  void handOver(const Function *receiver, const Invocation &invocation, size_t index);
  void skip(Function &function);
  [[nodiscard]] bool isInput(TermId value);

  // standard_library.cpp
  std::optional<TermId> callLibrary(Function &function, const Invocation &invocation);
  std::optional<TermId> callOnMemory(std::string_view name, const Invocation &invocation);
  std::optional<TermId> readVector(Function &function, const Invocation &invocation);
  bool changeVector(Function &function, const Invocation &invocation);
  bool fillVector(Function &function, const Invocation &invocation);
  TermId copyOfElements(TermId data, const Type &element);
  std::optional<TermId> callIterator(Function &function, const Invocation &invocation);
  TermId elementAt(TermId data, TermId index, const Type &element);

  // runtime.cpp
  void callRuntime(Api api, Function *function, const Invocation &invocation);
  void answerQuery(Api api, Function &function, std::span<const TermId> arguments);
  void copyToDevice(TermId destination, TermId source, TermId bytes);
  void encodeTensorMap(Api api, std::span<const TermId> arguments);
  void setAttribute(TermId kernel, TermId attribute, TermId bytes);

  // launches.cpp
  /// Gives the value of a scalar, or the address of an aggregate, or kNothing.
  using ArgumentReader = llvm::function_ref<TermId(uint32_t index, const Type &type)>;
  void evaluateLaunch(const Node &node);
  void launchThroughRuntime(Function &function, const Invocation &invocation);
  void launchAsNode(TermId parameters, const clang::Stmt *site);
  Sighting configuration(TermId address, const clang::Stmt *site);
  std::array<TermId, 3> shapeAt(TermId address, const clang::Stmt *origin);
  void recordPacked(TermId kernel, const Sighting &sighting, TermId arguments);
  void record(TermId kernel, const Sighting &sighting, ArgumentReader argument);
  void record(Function &kernel, Sighting sighting, ArgumentReader argument);
  void addScalars(Sighting &sighting, Scalar whole);
  void forgetWhatKernelsWrite();
  TermId isNonNull(TermId pointer);

  HostCode &code_;
  Terms &terms_;
  Sightings &sightings_;
  DeviceFacts device_;
  Numbers numbers_{terms_};
  Memory memory_{terms_, numbers_};
  Paths paths_{terms_, memory_};

  Path path_;
  std::deque<Frame> frames_;
  std::vector<Path> thrown_; ///< Paths that wait for a handler.
  unsigned openTries_ = 0;
  const EntryPoint *entry_ = nullptr;
  TermId argumentCount_ = kNothing;           ///< `argc`
  TermId commandLine_ = kNothing;             ///< `argv`
  llvm::SetVector<Global *> deviceVariables_; ///< Those that host code has named.
  std::optional<uint64_t> gap_; ///< Between the two constants that were compared last.
  unsigned effects_ = 0;        ///< Counts the uses of globals and of unknown code.
  unsigned summaries_ = 0;      ///< Counts the loops that were not run to their end.
  uint64_t steps_ = 0;
  uint64_t limit_ = 0; ///< Of the helper that is running, or else of the entry point.
  uint64_t entryLimit_ = 0;
  llvm::DenseSet<const Function *> finished_;
  llvm::DenseSet<const Function *> tooCostly_;
  std::map<std::vector<int64_t>, TermId> pureResults_;
  std::map<std::vector<TermId>, Values> constantResults_; ///< By arguments and function.
};

} // namespace smemlint::host
