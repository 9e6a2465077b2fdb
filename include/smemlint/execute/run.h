#pragma once

#include "smemlint/execute/events.h"
#include "smemlint/execute/terms.h"
#include "smemlint/program/slice.h"
#include "smemlint/symbolic/launch.h"

#include <map>
#include <set>

namespace smemlint::execute {

/// Which way a run sends branches on data that has no value yet.
enum class Policy : uint8_t {
  Toward,    ///< To the side that touches shared memory.
  Away,      ///< To the other side.
  Alternate, ///< One way, then the other, all threads together.
  Mixed,     ///< Each thread its own way.
  Untaken,   ///< To a side that no run has taken.
};

enum BranchCoverage : uint8_t {
  kTookTarget = 1U << 0U,
  kTookOtherwise = 1U << 1U,
  kVisited = 1U << 2U,
  kOpen = 1U << 3U, ///< Other inputs might send it the other way.
  kOnData = 1U << 4U,
};
enum AccessCoverage : uint8_t { kExecuted = 1U << 0U, kResolved = 1U << 1U, kDropped = 1U << 2U };

constexpr uint8_t sideBit(bool taken) { return taken ? kTookTarget : kTookOtherwise; }

struct Coverage {
  std::vector<uint8_t> blocks;
  std::vector<uint8_t> instructions;
  std::vector<uint32_t> trips; ///< By loop: the most back edges taken in a row.

  explicit Coverage(const program::Program &program)
      : blocks(program.blocks.size()), instructions(program.instructions.size()),
        trips(program.loops.size()) {}
};

/// A parameter and a byte offset in it.
using ParameterSlot = std::pair<uint32_t, uint32_t>;

struct RunSetup {
  /// Small runs only test whether a fault needs large inputs, and trials whether it needs a guessed
  /// shape. Solved ones reach for unseen code.
  enum class Purpose : uint8_t { Generic, Small, Solved, Trial };
  symbolic::Scenario scenario;
  std::map<ParameterSlot, uint64_t> arguments; ///< For scalars that the launch does not list.
  Purpose purpose = Purpose::Generic;
  Policy policy = Policy::Toward;
  std::optional<uint64_t>
      dataScale;                   ///< The size of integers that threads share, if not the inputs'.
  uint32_t contraryBranch = kNone; ///< It goes the other way than the policy says.
  bool manyTiles = false;          ///< See Chooser.
  bool warpAccesses = false;
  const Coverage *earlier = nullptr;
};

/// An event of one run, not yet weighed against the other runs.
struct Sighting {
  Event event;
  uint64_t key = 0; ///< Equal for the same fault in different runs.
  uint32_t instruction = kNone;
  uint32_t otherInstruction = kNone;
  bool assumedControl = false;
  bool assumedAddress = false;
  bool needsData = false; ///< Some data causes it, and the source allows that data.
};

/// A value that another run may change.
struct InputLeaf {
  enum class Kind : uint8_t { HostUnknown, Argument, BlockIndex };
  Kind kind = Kind::HostUnknown;
  uint32_t term = 0;
  ParameterSlot slot; ///< For the other kinds, `first` is the unknown or the axis.
  int64_t min = 0;
  int64_t max = 0;
};

/// A branch on inputs, as one thread took it.
struct Decision {
  uint32_t block = 0;
  Value condition;
  bool taken = false;
  uint32_t trips = 0;
  bool asserts = false; ///< One of its sides only traps.
  bool traps = false;   ///< It is the side taken.
};

/// How a run's path depends on its inputs.
struct Path {
  Terms terms;
  std::vector<InputLeaf> inputs;
  std::vector<Value> guards;
  std::vector<Decision> decisions;
  std::vector<Value> arguments; ///< The integers that the launch passes.
  std::array<Value, 3> grid;
  std::optional<Value> dynamicBytes;
};

struct RunResult {
  enum class End : uint8_t { Finished, Trapped, OutOfSteps };
  explicit RunResult(const program::Program &program) : coverage(program) {}

  End end = End::Finished;
  std::vector<Sighting> sightings;
  Coverage coverage;
  std::set<std::string> gaps;
  /// Possible faults that take more detail to judge, by key.
  std::map<uint64_t, Detail> doubts;
  std::vector<ArgumentValue> arguments;
  Path path;
  uint64_t steps = 0;
  bool choseData = false;
  bool sawTileCount = false;
  bool readUnwritten = false; ///< At a fixed address, whether or not that is a fault.
  uint16_t taints = 0;        ///< Of all that branches and addresses depended on.
};

/// Runs one block, or one cluster. A step is one instruction of one thread.
RunResult runBlock(const Graph &graph, const LoopShapes &shapes, const Slice &slice,
                   const RunSetup &setup, uint64_t stepBudget);

/// "file.cu:12", for the reason of a partial result.
std::string placeOf(const program::Site &site);

} // namespace smemlint::execute
