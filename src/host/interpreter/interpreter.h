#pragma once

#include "host/interpreter/path.h"
#include "host/interpreter/sightings.h"

#include <llvm/ADT/DenseSet.h>

#include <map>

namespace smemlint::host {

/// Runs host code on terms. Both sides of an unknown condition run, and their paths join again.
class Interpreter {
public:
  enum class Mode : uint8_t {
    Faithful,
    /// Adds launches only at places where earlier runs did not launch that kernel.
    OtherSites,
    /// Adds launches only for kernels that have none yet, and marks them as not reached.
    Fallback,
    /// As Fallback, and also takes the branches of the root that its values rule out.
    Speculative,
  };

  Interpreter(HostCode &code, Terms &terms, Sightings &sightings, unsigned architecture)
      : code_(code), terms_(terms), sightings_(sightings), architecture_(architecture) {}

  /// Runs a function for at most `steps`. Its arguments are unknown, but for those in `call`.
  void run(Function &root, Mode mode, uint64_t steps, const ExternalCall *call = nullptr);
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

  // interpreter.cpp
  TermId evaluate(const Node *node);
  TermId evaluateAccess(const Node &node);
  TermId evaluateBinary(const Node &node);
  TermId evaluateSequence(const Node &node);
  TermId evaluateIf(const Node &node);
  void evaluateSwitch(const Node &node);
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
                llvm::function_ref<TermId()> otherwise);
  [[nodiscard]] bool speculating() const;
  TermId unsettle(const Node *node);
  void forgetLocalsRead(const Node *node);
  static bool leadsToLaunch(const Node *node);

  // loops.cpp
  void evaluateLoop(const Node &loop);
  void summariseLoop(const Node &loop, const Heap &beforeLastTrip);
  void runTrip(const Node &loop);

  // calls.cpp
  TermId evaluateCall(const Node &node);
  TermId dispatch(TermId callee, const Invocation &invocation);
  TermId call(Function &function, const Invocation &invocation);
  TermId callRemembered(Function &function, const Invocation &invocation);
  TermId callHelper(Function &function, const Invocation &invocation);
  TermId enter(Function &function, const clang::Stmt *call, TermId result,
               std::span<const TermId> arguments, const Type &type);
  TermId callUnknown(Function *function, const Invocation &invocation);
  TermId resultOfUnknown(Function *function, const Invocation &invocation);
  void forgetGlobalsWritten(llvm::ArrayRef<Function *> functions);
  void noteExternalCall(Function &function, const Invocation &invocation);
  TermId rootArgument(const Parameter &parameter, uint32_t index, const ExternalCall *call);

  // runtime.cpp
  std::optional<TermId> callLibrary(Function &function, const Invocation &invocation);
  std::optional<TermId> callVector(Function &function, const Invocation &invocation);
  void callRuntime(Function &function, const Invocation &invocation);
  void queryDevice(Function &function, const Invocation &invocation);
  void setAttribute(TermId kernel, TermId bytes);
  void evaluateLaunch(const Node &node);
  void launchThroughRuntime(Function &function, const Invocation &invocation);
  Sighting configuration(TermId address);
  std::array<TermId, 3> shapeAt(TermId address, const clang::Stmt *origin);
  /// `argument` gives the value of a scalar, or the address of an aggregate, or kNothing.
  using ArgumentReader = llvm::function_ref<TermId(uint32_t index, const Type &type)>;
  void record(TermId kernel, Sighting sighting, ArgumentReader argument);
  [[nodiscard]] bool addsTo(const std::vector<Sighting> &known, const Sighting &sighting) const;
  void addArguments(Sighting &sighting, Function &kernel, ArgumentReader argument);
  TermId isNonNull(TermId pointer, unsigned depth);

  HostCode &code_;
  Terms &terms_;
  Sightings &sightings_;
  unsigned architecture_;
  Numbers numbers_{terms_};
  Memory memory_{terms_, numbers_};
  Paths paths_{terms_, memory_};

  Path path_;
  std::deque<Frame> frames_;
  Mode mode_ = Mode::Faithful;
  bool fromMain_ = false;
  bool summarising_ = false; ///< Values stand for any trip of a loop, not for a real one.
  SourceLocation outerCaller_;
  unsigned runs_ = 0;
  unsigned effects_ = 0;   ///< Counts the uses of globals and of unknown code.
  unsigned summaries_ = 0; ///< Counts the loops that were not run to their end.
  uint64_t steps_ = 0;
  uint64_t limit_ = 0; ///< Of the helper that is running, or else of the root.
  uint64_t rootLimit_ = 0;
  llvm::DenseSet<const Function *> finished_;
  llvm::DenseSet<const Function *> tooCostly_;
  std::map<std::vector<int64_t>, TermId> pureResults_;
  std::map<std::vector<TermId>, Values> constantResults_; ///< By arguments and function.
};

} // namespace smemlint::host
