#include "execute/machine/machine.h"

#include <algorithm>

namespace smemlint::execute {

using program::Op;

namespace {

/// What it costs to start an instruction or a term, in steps of one thread.
constexpr uint64_t kDispatchCost = 8;
constexpr uint64_t kTermCost = 32;
constexpr unsigned kMostFruitlessTests = 6;

auto positionOf(const Group &group) { return std::pair(group.block, group.position); }

void merge(Group &into, const Group &other) {
  std::vector<ThreadId> threads(into.threads.size() + other.threads.size());
  std::ranges::merge(into.threads, other.threads, threads.begin());
  into.threads = std::move(threads);
  Control &control = into.control;
  control.assumed = std::max(control.assumed, other.control.assumed);
  control.data = std::max(control.data, other.control.data);
  control.elected = std::max(control.elected, other.control.elected);
}

/// Only the shared memory that the driver reserves has contents, which are zeros.
void preset(Storage &storage, const program::Object &object) {
  if (object.space != program::Space::Shared || object.contents.empty()) {
    return;
  }
  storage.mayBeWritten = true;
  for (uint64_t offset = 0; offset < object.bytes; offset += 4) {
    storage.contents.store(offset, 4, {});
  }
}

void moveAll(std::vector<Group> &from, std::vector<Group> &to) {
  std::ranges::move(from, std::back_inserter(to));
  from.clear();
}

} // namespace

std::string placeOf(const program::Site &site) {
  const SourceLocation location = site.userLocation();
  return location.file.substr(location.file.rfind('/') + 1) + ":" + std::to_string(location.line);
}

RunResult runBlock(const Graph &graph, const LoopShapes &shapes, const Slice &slice,
                   const RunSetup &setup, uint64_t stepBudget) {
  RunResult result(graph.program);
  Machine(graph, shapes, slice, setup, stepBudget, result).run();
  return result;
}

Machine::Machine(const Graph &graph, const LoopShapes &shapes, const Slice &slice,
                 const RunSetup &setup, uint64_t stepBudget, RunResult &result)
    : graph_(graph), program_(graph.program), shapes_(shapes), slice_(slice), setup_(setup),
      scenario_(setup.scenario), stepBudget_(stepBudget), result_(result),
      terms_(result.path.terms), chooser_(terms_, setup.manyTiles),
      inputs_(program_, setup, result), blockThreads_(scenario_.block.volume()),
      rankStride_((blockThreads_ + kWarpSize - 1) / kWarpSize * kWarpSize),
      ranks_(scenario_.cluster.volume()), live_(blockThreads_ * ranks_),
      registers_(slice, rankStride_ * ranks_), threads_(rankStride_ * ranks_),
      visits_(program_.blocks.size()), joinsData_(program_.blocks.size()),
      loops_(program_.loops.size()), order_(rankStride_ * ranks_),
      blocks_(ranks_, {.live = blockThreads_}) {
  numbers_.bits.resize(threads_.size());
  constexpr uint64_t kSharedAlignment = 1024;
  uint64_t sharedEnd = kSharedAlignment;
  for (uint32_t index = 0; index < program_.objects.size(); ++index) {
    const program::Object &object = program_.objects[index];
    const bool shared = object.space == program::Space::Shared;
    bases_.push_back(shared ? sharedEnd : (uint64_t{index} + 1) << 32U | uint64_t{1} << 62U);
    if (shared && object.dynamic) {
      dynamicObject_ = std::min(dynamicObject_, index);
      ++dynamicObjects_;
    } else if (shared) {
      sharedEnd += (object.bytes / kSharedAlignment + 1) * kSharedAlignment;
    }
  }
  for (uint32_t index = 0; index < program_.objects.size(); ++index) {
    bases_[index] = program_.objects[index].dynamic ? sharedEnd : bases_[index];
  }
  locals_.resize(program_.objects.size());
  storages_.resize(program_.objects.size() * ranks_);
  for (size_t index = 0; index < storages_.size(); ++index) {
    preset(storages_[index], program_.objects[index % program_.objects.size()]);
  }

  Group all;
  for (uint32_t thread = 0; thread < threads_.size(); ++thread) {
    threads_[thread].exited = thread % rankStride_ >= blockThreads_;
    if (!threads_[thread].exited) {
      all.threads.push_back(static_cast<ThreadId>(thread));
    }
  }
  ready_.push_back(std::move(all));
}

void Machine::run() {
  while (!stopped_ && live_ != 0) {
    if (pickGroup()) {
      runGroup();
    } else if (!breakStall()) {
      break;
    }
  }
  if (live_ == 0) {
    checkRemoteAccesses();
  }
  charge(terms_.size() * kTermCost);
  result_.sawTileCount = chooser_.sawTileCount();
  for (Sighting &sighting : result_.sightings) {
    if (auto *overrun = std::get_if<OutOfBounds>(&sighting.event)) {
      overrun->neededBytes = storageOf(0, overrun->access.object).reach;
    }
  }
}

/// The earliest group runs first, so that the sides of a branch meet again at its join.
bool Machine::pickGroup() {
  if (someoneWoke_) {
    wakeGroups();
  }
  if (ready_.empty()) {
    return false;
  }
  const auto earliest = std::ranges::min_element(ready_, {}, positionOf);
  group_ = std::move(*earliest);
  ready_.erase(earliest);
  std::erase_if(ready_, [&](const Group &other) {
    const bool meets = positionOf(other) == positionOf(group_);
    if (meets) {
      merge(group_, other);
    }
    return meets;
  });
  charge(ready_.size());
  return true;
}

void Machine::runGroup() {
  const std::vector<uint32_t> &instructions = slice_.blocks[group_.block].instructions;
  result_.coverage.blocks[group_.block] |= kVisited;
  while (group_.position < instructions.size()) {
    current_ = instructions[group_.position++];
    const Instruction &instruction = program_.instructions[current_];
    result_.coverage.instructions[current_] |= kExecuted;
    ++step_;
    charge(kDispatchCost);
    slice_.onlyCarries[current_] ? carry(instruction) : execute(instruction);
    if (result_.steps + terms_.size() * kTermCost > stepBudget_) {
      stop(RunResult::End::OutOfSteps);
    }
    if (stopped_) {
      return;
    }
    if (mayBlock(instruction.op)) {
      setAsideBlocked();
      return;
    }
  }
  charge(kDispatchCost);
  if (result_.steps > stepBudget_) {
    stop(RunResult::End::OutOfSteps);
  }
  leaveBlock();
}

void Machine::execute(const Instruction &instruction) {
  switch (instruction.op) {
  case Op::Select:
    computeSelect(instruction);
    break;
  case Op::Opaque:
    computeOpaque(instruction);
    break;
  case Op::Fresh:
    computeFresh(instruction);
    break;
  case Op::Special:
    computeSpecial(instruction);
    break;
  case Op::InSpace:
  case Op::MapShared:
    computeAddress(instruction);
    break;
  case Op::UnknownCall:
    callUnknown(instruction);
    break;
  case Op::Load:
    load(instruction);
    break;
  case Op::Store:
    store(instruction);
    break;
  case Op::Copy:
    copy(instruction);
    break;
  case Op::Fill:
    fill(instruction);
    break;
  case Op::Atomic:
    atomic(instruction);
    break;
  case Op::LoadTile:
  case Op::StoreTile:
    accessTile(instruction);
    break;
  case Op::Barrier:
    arrive(instruction);
    break;
  case Op::WarpSync:
    syncWarps(instruction);
    break;
  case Op::Shuffle:
    shuffle(instruction);
    break;
  case Op::Vote:
  case Op::Match:
  case Op::WarpReduce:
  case Op::ActiveMask:
    combineLanes(instruction);
    break;
  case Op::Fence:
  case Op::ProxyFence:
    fence(instruction);
    break;
  case Op::ClusterArrive:
    arriveAtCluster(instruction);
    break;
  case Op::ClusterWait:
    waitForCluster();
    break;
  case Op::AsyncCopy:
  case Op::BulkCopy:
    copyAsync(instruction);
    break;
  case Op::AsyncRead:
    readAsync(instruction);
    break;
  case Op::Commit:
  case Op::WaitGroup:
    waitForGroups(instruction);
    break;
  case Op::AsyncArrive:
  case Op::MBarrierInit:
  case Op::MBarrierArrive:
  case Op::MBarrierExpect:
    updateMBarrier(instruction);
    break;
  case Op::MBarrierTest:
    testMBarrier(instruction);
    break;
  case Op::CollectiveBegin:
    for (const ThreadId thread : group_.threads) {
      threads_[thread].collectiveStep = step_;
    }
    break;
  case Op::KernelReturn:
    for (const ThreadId thread : group_.threads) {
      threads_[thread].returned = true;
    }
    break;
  default:
    compute(instruction);
  }
}

void Machine::setAsideBlocked() {
  if (!group_.threads.empty()) {
    blocked_.push_back(std::move(group_));
    someoneWoke_ = true;
  }
}

void Machine::wakeGroups() {
  someoneWoke_ = false;
  for (Group &group : blocked_) {
    Group awake{{}, group.block, group.position, group.control};
    std::erase_if(group.threads, [&](ThreadId thread) {
      if (!threads_[thread].blocked) {
        awake.threads.push_back(thread);
      }
      return !threads_[thread].blocked;
    });
    if (!awake.threads.empty()) {
      ready_.push_back(std::move(awake));
    }
  }
  std::erase_if(blocked_, [](const Group &group) { return group.threads.empty(); });
}

/// Nothing can run. Returns whether there is a way on, the gentlest first.
bool Machine::breakStall() {
  if (completeTensorCopies()) {
    return true;
  }
  if (!yielded_.empty()) {
    moveAll(yielded_, ready_);
    return true;
  }
  if (completeWarpSyncs(true)) {
    return true;
  }
  // A test of an mbarrier need not be a wait: let it fail, and see whether the code goes on.
  if (!testing_.empty() && ++fruitlessTests_ <= kMostFruitlessTests) {
    testsFailUntil_ = step_ + 1;
    std::ranges::rotate(testing_, testing_.begin() + 1);
    ready_.push_back(std::move(testing_.back()));
    testing_.pop_back();
    return true;
  }
  reportDeadlock();
  return false;
}

void Machine::exitGroup() {
  for (const ThreadId thread : group_.threads) {
    BlockState &block = blocks_[rankOf(thread)];
    threads_[thread].exited = true;
    --block.live;
    --live_;
    if (!threads_[thread].returned && !block.ranToEnd) {
      block.ranToEnd = thread;
      block.exitAssumed = underAssumption();
    }
  }
  if (live_ == 0) {
    return;
  }
  // A barrier does not wait for threads that have exited, so it comes after all that they did.
  for (const ThreadId thread : group_.threads) {
    order_.clocks.release(thread, blocks_[rankOf(thread)].whole.meeting);
  }
  for (BlockState &block : blocks_) {
    completeWholeBarrier(block);
  }
  completeClusterBarrier();
  completeWarpSyncs(false);
}

void Machine::stop(RunResult::End end) {
  result_.end = end;
  stopped_ = true;
}

} // namespace smemlint::execute
