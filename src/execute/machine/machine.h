#pragma once

#include "execute/machine/inputs.h"
#include "execute/machine/registers.h"
#include "execute/machine/state.h"
#include "execute/values/chooser.h"

#include <unordered_set>

namespace smemlint::execute {

/// Runs the threads of one block or cluster. Each section below is one source file.
class Machine {
public:
  Machine(const Graph &graph, const LoopShapes &shapes, const Slice &slice, const RunSetup &setup,
          uint64_t stepBudget, RunResult &result);
  void run();

private:
  using Instruction = program::Instruction;
  using Operand = program::Operand;
  using Threads = std::span<const ThreadId>;

  // schedule.cpp
  bool pickGroup();
  void runGroup();
  void execute(const Instruction &instruction);
  void setAsideBlocked();
  void wakeGroups();
  bool breakStall();
  void exitGroup();
  void stop(RunResult::End end);
  void charge(uint64_t steps) { result_.steps += steps; }

  // compute.cpp
  [[nodiscard]] Lanes read(const Operand &operand) const;
  [[nodiscard]] bool everyone() const { return group_.threads.size() == live_; }
  void write(uint32_t reg, const Value &value) {
    registers_.write(reg, value, group_.threads, everyone());
  }
  void write(uint32_t reg, Numbers &numbers) {
    registers_.write(reg, numbers, group_.threads, everyone());
  }
  Value *writeLanes(uint32_t reg) { return registers_.writeLanes(reg, everyone()); }
  [[nodiscard]] bool tracksInputs() const;
  void compute(const Instruction &instruction);
  /// The group's values as plain numbers, if they are. The last three results stay valid.
  std::optional<Column> columnOf(const Lanes &lanes);
  void computeSelect(const Instruction &instruction);
  void computeOpaque(const Instruction &instruction);
  void carry(const Instruction &instruction);
  void computeFresh(const Instruction &instruction);
  void computeSpecial(const Instruction &instruction);
  void computeAddress(const Instruction &instruction);
  void callUnknown(const Instruction &instruction);
  /// The number in a value that must have one now, such as a size or a mask.
  uint64_t number(const Value &value);

  // branches.cpp
  void leaveBlock();
  void branch(const program::Block &block);
  void decideLanes(const Lanes &condition, std::vector<ThreadId> &taken,
                   std::vector<ThreadId> &others);
  void chooseCase(ThreadId thread, bool ownData);
  void noteDecision(const Value &condition);
  void noteControl(const Lanes &condition, bool anyTaken, bool anyOther);
  [[nodiscard]] bool wantedSide(ThreadId thread, bool ownData) const;
  [[nodiscard]] bool wantedTruth(Policy policy, bool toward, ThreadId thread, bool ownData) const;
  [[nodiscard]] bool isOwnData(const Lanes &lanes) const;
  [[nodiscard]] bool isWarpData(const Lanes &lanes) const;
  [[nodiscard]] uint64_t dataScale(bool ownData) const;
  bool decideTruth(const Lanes &predicate, ThreadId thread);
  void jump(uint32_t target);
  void movePhis(uint32_t target);

  // loops.cpp
  void watchBound(const Instruction &instruction, uint32_t loop);
  void enterLoop(uint32_t loop);
  void repeatLoop(uint32_t loop);
  [[nodiscard]] std::optional<ThreadId> findStuckThread(uint32_t loop) const;
  [[nodiscard]] bool doublesSomething(uint32_t loop) const;
  uint64_t tripsToSkip(uint32_t loop);
  void skipTrips(uint32_t loop, uint64_t trips);
  [[nodiscard]] std::optional<bool> forcedExit() const;
  [[nodiscard]] Lanes incoming(const program::Phi &phi) const;
  void forgetWritesSince(uint32_t step);

  // addresses.cpp
  [[nodiscard]] program::Space spaceOf(const Value &address) const;
  [[nodiscard]] Value addressOf(uint32_t object, uint64_t offset) const;
  [[nodiscard]] int64_t offsetOf(uint64_t address, uint32_t object) const;
  [[nodiscard]] uint64_t limitOf(uint32_t object) const;
  Value inBlock(const Value &address, uint32_t rank);
  Storage &storageOf(uint32_t rank, uint32_t object);
  /// Nothing if the access leaves its object.
  std::optional<Place> locate(const Instruction &instruction, const Lanes &addresses,
                              ThreadId thread, uint64_t bytes, uint64_t displacement = 0);
  /// The same for the whole group at once, if all its addresses are plain numbers and sound.
  std::optional<Places> locateAll(const Instruction &instruction, const Lanes &addresses,
                                  uint64_t bytes);
  uint64_t chooseIndex(const Instruction &instruction, const Lanes &addresses, ThreadId thread,
                       uint64_t bytes);
  [[nodiscard]] bool subscriptsFit(const Instruction &instruction, ThreadId thread) const;
  bool checkBounds(const Instruction &instruction, ThreadId thread, const Place &place,
                   uint64_t bytes, bool bounded);
  void checkAlignment(const Instruction &instruction, ThreadId thread, const Place &place,
                      uint64_t bytes);
  std::optional<uint64_t> locatePrivate(const Value &address, uint64_t bytes);
  void noteWarpAccesses(const Instruction &instruction, uint64_t bytes);

  // transfers.cpp
  void load(const Instruction &instruction);
  void loadLane(const Instruction &instruction, const Lanes &addresses, ThreadId thread,
                std::span<Value> values, const std::optional<Places> &places = {});
  [[nodiscard]] unsigned loadFlags(const Instruction &instruction) const;
  Value loadShared(const Place &place, unsigned bytes, uint16_t unwritten);
  Value loadElsewhere(const Value &address, ThreadId thread, unsigned bytes, uint16_t flags);
  void store(const Instruction &instruction);
  void storeElsewhere(const Value &address, ThreadId thread, unsigned bytes, const Value &value);
  [[nodiscard]] bool isUpdate(const Value &address, ThreadId thread) const;
  void copy(const Instruction &instruction);
  void copyLane(const Instruction &instruction, ThreadId thread, uint64_t bytes, uint16_t flags,
                uint32_t operation);
  void fill(const Instruction &instruction);
  void atomic(const Instruction &instruction);
  Value combineAtomic(const Instruction &instruction, ThreadId thread, const Value &old);
  void accessTile(const Instruction &instruction);
  Contents &localOf(const Value &address, ThreadId thread);
  [[nodiscard]] bool movesValues() const { return slice_.movesValues[current_]; }
  [[nodiscard]] bool keepsValues(const Place &place) const;

  // races.cpp
  [[nodiscard]] Record recordFor(ThreadId thread, const Place &place, unsigned flags,
                                 uint32_t operation = 0) const;
  /// Returns the read's number if no store can have written the bytes, else 0.
  uint16_t readShared(const Record &record, const Place &place, uint64_t bytes);
  /// The whole group's read, where the values are not wanted.
  void readAll(const Places &places, unsigned flags, uint64_t bytes);
  void writeShared(const Record &record, const Place &place, uint64_t bytes,
                   const std::function<void(Contents &)> &change);
  void inspectCells(const Record &record, const Place &place, uint64_t bytes);
  void judge(const Shadow::Conflict &conflict, const Record &later, const Place &place);
  [[nodiscard]] bool isExcused(const Shadow::Conflict &conflict, const Record &later,
                               const Place &place) const;
  void reportRace(const Record &earlier, const Record &later, uint64_t offset, bool proxy);
  void checkReuse(const Record &earlier, const Record &later, uint64_t offset);
  uint16_t noteUnwritten(const Record &record, const Place &place, uint64_t bytes);
  void use(const Value &value, uint32_t site);
  [[nodiscard]] uint32_t loopBetween(const Record &earlier, const Record &later) const;
  [[nodiscard]] Access describe(const Record &record, int64_t offset, uint64_t bytes) const;
  [[nodiscard]] Thread describe(ThreadId thread) const;
  void report(Sighting sighting);

  // barriers.cpp
  void arrive(const Instruction &instruction);
  void completeBarrier(Barrier &barrier);
  void completeWholeBarrier(BlockState &block);
  void reportDivergence(Divergence divergence, const Control &control, bool assumed);
  void reportDeadlock();
  void arriveAtCluster(const Instruction &instruction);
  void waitForCluster();
  void completeClusterBarrier();
  void checkRemoteAccesses();
  void fence(const Instruction &instruction);
  void publish(const Instruction &instruction, ThreadId thread, const Place &place);
  void observe(const Instruction &instruction, ThreadId thread, const Place &place);
  void block(ThreadId thread);
  void unblock(ThreadId thread);

  // warps.cpp
  [[nodiscard]] std::vector<Threads> warpsOfGroup() const;
  void syncWarps(const Instruction &instruction);
  bool completeWarpSyncs(bool evenIfLanesAreMissing);
  void shuffle(const Instruction &instruction);
  void combineLanes(const Instruction &instruction);
  Value combineWarp(const Instruction &instruction, Threads warp, ThreadId thread, uint32_t mask);

  // async.cpp
  AsyncQueue &queueOf(ThreadId thread, program::Queue queue);
  uint32_t issue(ThreadId thread, program::Queue queue);
  void copyAsync(const Instruction &instruction);
  void copyBulk(const Instruction &instruction, ThreadId thread);
  void readAsync(const Instruction &instruction);
  void waitForGroups(const Instruction &instruction);
  MBarrier *mbarrierAt(const Lanes &addresses, ThreadId thread);
  void updateMBarrier(const Instruction &instruction);
  void advanceMBarrier(MBarrier &barrier);
  void testMBarrier(const Instruction &instruction);
  bool completeTensorCopies();

  [[nodiscard]] uint32_t rankOf(ThreadId thread) const {
    return ranks_ == 1 ? 0 : thread / rankStride_;
  }
  /// Memory that the toolkit reserves for its own protocols.
  [[nodiscard]] bool isLibraryScratch(uint32_t object) const {
    const auto &frames = program_.siteOf(current_).frames;
    return program_.objects[object].declaration.file.empty() && !frames.empty() &&
           frames.front().library;
  }
  [[nodiscard]] bool underAssumption() const { return group_.control.assumed != 0; }
  [[nodiscard]] bool inCollective() const { return program_.siteOf(current_).collective != kNone; }

  const Graph &graph_;
  const program::Program &program_;
  const LoopShapes &shapes_;
  const Slice &slice_;
  const RunSetup &setup_;
  const symbolic::Scenario &scenario_;
  uint64_t stepBudget_;
  RunResult &result_;
  Terms &terms_;
  Chooser chooser_;
  Inputs inputs_;

  uint32_t blockThreads_;
  uint32_t rankStride_; ///< Thread numbers per block: whole warps.
  uint32_t ranks_;
  uint32_t live_;
  Registers registers_;
  std::vector<ThreadState> threads_;

  Group group_; ///< The one that runs.
  uint32_t current_ = 0;
  uint32_t step_ = 1; ///< Counts instructions, whatever the size of their group.
  std::vector<Group> ready_;
  std::vector<Group> blocked_;
  std::vector<Group> yielded_;
  std::vector<Group> testing_; ///< At an mbarrier whose phase is not over.
  bool someoneWoke_ = false;
  bool stopped_ = false;
  unsigned fruitlessTests_ = 0;
  uint32_t testsFailUntil_ = 0;

  std::vector<uint32_t> visits_; ///< By block.
  /// By block: whether its phis tell apart threads that their own data sent different ways.
  std::vector<bool> joinsData_;
  bool joinedOnData_ = false;
  std::vector<LoopState> loops_;
  std::unordered_map<uint32_t, std::vector<std::pair<uint32_t, int64_t>>> boundGaps_;
  std::vector<Value> scratch_;
  Numbers numbers_; ///< Where a result is computed before it is written.
  std::vector<Lanes> movingLanes_;
  std::vector<Numbers> movingNumbers_;
  std::array<std::vector<uint64_t>, 3> gathered_;
  size_t nextGathered_ = 0;
  std::map<program::SpecialRegister, Numbers> specials_;
  bool approximate_ = false; ///< The run has left the paths that the program can take.

  std::vector<uint64_t> bases_;
  uint32_t dynamicObject_ = kNone;
  unsigned dynamicObjects_ = 0;
  std::vector<Storage> storages_;
  std::vector<std::vector<Contents>> locals_; ///< By object and thread.
  std::unordered_map<uint64_t, Value> globalStores_;
  /// As Roots::shared: the objects with stores that other data, or other inputs, would have run.
  uint64_t storesSkippedByData_ = 0;
  uint64_t storesSkippedByInputs_ = 0;
  /// Likewise: those indexed by a counter that lost an update. Their faults are its effects.
  uint64_t indexedByLostUpdates_ = 0;

  Order order_;
  std::vector<Shadow::Conflict> conflicts_;
  std::unordered_set<uint64_t> reported_;
  std::vector<Sighting> unwrittenReads_;

  uint32_t unorderedUntil_ = 0; ///< Nothing is known of how accesses up to this step are ordered.
  Clocks::Meeting proxyFenced_;
  std::map<std::pair<ThreadId, uint32_t>, std::pair<Record, uint64_t>> remoteAccesses_;

  std::vector<BlockState> blocks_;
  Barrier cluster_;
  uint32_t clusterPhase_ = 0;
  Clocks::Snapshot clusterCompleted_;
  uint32_t lanesAtWarpSync_ = 0;
  std::map<std::pair<const Storage *, uint64_t>, MBarrier> mbarriers_;
  std::vector<AsyncQueue> queues_;
  std::map<uint32_t, uint32_t> warpGroupAgents_;
};

} // namespace smemlint::execute
