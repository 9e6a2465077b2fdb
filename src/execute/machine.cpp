#include "smemlint/execute/run.h"

#include "execute/flow/branches.h"
#include "execute/sync/barriers.h"
#include "execute/sync/copies.h"
#include "execute/sync/matrix_reads.h"
#include "execute/sync/warps.h"

namespace smemlint::execute {

namespace {

/// What it costs to start an instruction or a term, in steps of one thread.
constexpr uint64_t kDispatchCost = 8;
constexpr uint64_t kTermCost = 32;

/// Puts the parts of a run together, and hands each instruction to one of them.
class Machine : Part {
public:
  Machine(const Part &run, Oracle &oracle)
      : Part(run), layout_(program_, scenario_.dynamicBytes, geometry_.ranks),
        values_(run, layout_, oracle), detector_(run), locator_(run, layout_, values_, detector_),
        fences_(run, detector_), global_(run, oracle),
        transfers_(run, layout_, values_, detector_, locator_, fences_, global_),
        barriers_(run, values_, detector_), cluster_(run, layout_, values_, detector_, fences_),
        warps_(run, values_, detector_), queues_(run, values_, detector_),
        mbarriers_(run, layout_, values_, detector_, locator_, fences_, cluster_, queues_),
        copies_(run, layout_, values_, detector_, locator_, transfers_, cluster_, queues_,
                mbarriers_),
        matrixReads_(run, layout_, values_, detector_, locator_, cluster_, queues_),
        phis_(run, values_), pipelines_(run, barriers_, mbarriers_),
        loops_(run, values_, detector_, phis_, pipelines_),
        branches_(run, values_, detector_, phis_, loops_) {}

  void run() {
    while (!journal_.stopped() && scheduler_.live() != 0) {
      if (scheduler_.pick()) {
        charge(scheduler_.readyCount());
        runGroup();
      } else if (!breakStall()) {
        barriers_.reportDeadlock(mbarriers_.findWrongBytes());
        break;
      }
    }
    if (scheduler_.live() == 0) {
      cluster_.checkRemoteAccesses();
      mbarriers_.reportUninitialised();
    }
    charge(terms_.size() * kTermCost);
    for (Sighting &sighting : journal_.result.sightings) {
      if (auto *overrun = std::get_if<OutOfBounds>(&sighting.event)) {
        overrun->neededBytes = detector_.storageOf(0, overrun->access.object).reach;
      }
    }
    values_.inputs.forgetIdle(journal_.result.taints);
    journal_.result.data = global_.settledValues();
  }

private:
  void runGroup() {
    const std::vector<uint32_t> &instructions = slice_.blocks[group_.block].instructions;
    journal_.coverage().blocks[group_.block] |= kVisited;
    while (group_.position < instructions.size()) {
      journal_.current = instructions[group_.position++];
      const Instruction &instruction = program_.instructions[current_];
      journal_.coverage().instructions[current_] |= kExecuted;
      ++journal_.step;
      slice_.onlyCarries[current_] ? values_.carry(instruction) : execute(instruction);
      if (!dispatch()) {
        return;
      }
      if (maySuspend(instruction.op)) {
        scheduler_.setAsideBlocked();
        return;
      }
    }
    if (dispatch() && !branches_.leaveBlock()) {
      exitGroup();
    }
  }

  /// Pays for one instruction. Returns whether the run goes on.
  bool dispatch() {
    charge(kDispatchCost);
    if (journal_.result.steps + terms_.size() * kTermCost > setup_.steps) {
      journal_.shortcutAt(program_.blocks[group_.block].exitSite, Shortcut::Kind::OutOfSteps);
      journal_.stop(RunResult::End::OutOfSteps);
    }
    return !journal_.stopped();
  }

  void execute(const Instruction &instruction) {
    switch (instruction.op) {
    case Op::Select:
      values_.computeSelect(instruction);
      break;
    case Op::Opaque:
      values_.computeOpaque(instruction);
      break;
    case Op::Fresh:
      values_.computeFresh(instruction);
      break;
    case Op::Special:
      values_.computeSpecial(instruction);
      break;
    case Op::InSpace:
      locator_.testSpace(instruction);
      break;
    case Op::MapShared:
      cluster_.mapAddresses(instruction);
      break;
    case Op::UnknownCall:
      transfers_.callUnknown(instruction);
      break;
    case Op::Load:
      transfers_.load(instruction);
      break;
    case Op::Store:
      transfers_.store(instruction);
      break;
    case Op::Copy:
      transfers_.copy(instruction);
      break;
    case Op::Fill:
      transfers_.fill(instruction);
      break;
    case Op::Atomic:
      transfers_.atomic(instruction);
      break;
    case Op::LoadTile:
    case Op::StoreTile:
      transfers_.accessTile(instruction);
      break;
    case Op::Barrier:
      mbarriers_.noteProgress();
      barriers_.arrive(instruction);
      break;
    case Op::WarpSync:
      warps_.syncWarps(instruction);
      break;
    case Op::Shuffle:
      warps_.shuffle(instruction);
      break;
    case Op::Elect:
      warps_.elect(instruction);
      break;
    case Op::Vote:
    case Op::Match:
    case Op::WarpReduce:
    case Op::ActiveMask:
      warps_.combineLanes(instruction);
      break;
    case Op::Fence:
    case Op::ProxyFence:
      fences_.fence(instruction);
      break;
    case Op::ClusterArrive:
      cluster_.arrive(instruction);
      break;
    case Op::ClusterWait:
      cluster_.wait();
      break;
    case Op::AsyncCopy:
      copies_.copy(instruction);
      break;
    case Op::BulkCopy:
      copies_.copyBulk(instruction);
      break;
    case Op::AsyncRead:
      matrixReads_.read(instruction);
      break;
    case Op::Commit:
      queues_.commit(instruction);
      break;
    case Op::WaitGroup:
      queues_.wait(instruction);
      break;
    case Op::AsyncArrive:
      mbarriers_.arriveAsync(instruction);
      break;
    case Op::MBarrierInit:
      mbarriers_.initialise(instruction);
      break;
    case Op::MBarrierInvalidate:
      mbarriers_.invalidate(instruction);
      break;
    case Op::MBarrierArrive:
      mbarriers_.arrive(instruction);
      break;
    case Op::MBarrierExpect:
      mbarriers_.expect(instruction);
      break;
    case Op::MBarrierTest:
      mbarriers_.test(instruction);
      break;
    case Op::CollectiveBegin:
      for (const ThreadId thread : group_.threads) {
        detector_.milestones[thread].collectiveStep = step_;
      }
      break;
    case Op::KernelReturn:
      for (const ThreadId thread : group_.threads) {
        scheduler_[thread].returned = true;
      }
      break;
    default:
      if (const uint32_t loop = shapes_.boundOf[current_]; loop != kNone) {
        loops_.watchBound(instruction, loop);
      }
      values_.compute(instruction);
    }
  }

  /// Nothing can run. Returns whether there is a way on, the gentlest first.
  bool breakStall() {
    return mbarriers_.completeUnknownBytes() || warps_.abandonVotes() ||
           scheduler_.resumeYielded() || mbarriers_.failOneTest() ||
           mbarriers_.reportUninitialised() || warps_.completeWarpSyncs(true);
  }

  void exitGroup() {
    scheduler_.exit();
    if (scheduler_.live() != 0) {
      barriers_.noteExit();
      cluster_.complete();
      warps_.completeWarpSyncs(false);
    }
  }

  Layout layout_;
  Evaluator values_;
  Detector detector_;
  Locator locator_;
  Fences fences_;
  GlobalMemory global_;
  Transfers transfers_;
  Barriers barriers_;
  Cluster cluster_;
  Warps warps_;
  Queues queues_;
  MBarriers mbarriers_;
  Copies copies_;
  MatrixReads matrixReads_;
  Phis phis_;
  Pipelines pipelines_;
  Loops loops_;
  Branches branches_;
};

} // namespace

RunResult runBlock(const Graph &graph, const LoopShapes &shapes, const Slice &slice,
                   const RunSetup &setup, Oracle &oracle) {
  const Program &program = graph.program;
  RunResult result(program);
  const Geometry geometry(setup.scenario.block, setup.scenario.cluster);
  Journal journal(program, result);
  Scheduler scheduler(geometry, program.blocks.size(), program.loops.size(), setup.warpOrder);
  Machine(Part(graph, shapes, slice, setup, geometry, journal, scheduler), oracle).run();
  return result;
}

} // namespace smemlint::execute
