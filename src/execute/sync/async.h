#pragma once

#include "execute/memory/transfers.h"

namespace smemlint::execute {

/// Asynchronous copies and reads, and the mbarriers that they signal.
class Async : Part {
public:
  Async(const Part &run, const Layout &layout, Evaluator &values, Detector &detector,
        Locator &locator, Transfers &transfers)
      : Part(run), layout_(layout), values_(values), detector_(detector), locator_(locator),
        transfers_(transfers) {}

  void copyAsync(const Instruction &instruction);
  void readAsync(const Instruction &instruction);
  void waitForGroups(const Instruction &instruction);
  void updateMBarrier(const Instruction &instruction);
  void testMBarrier(const Instruction &instruction);

  /// These two are for when no thread can move. Each returns whether some now can.
  bool completeTensorCopies();
  bool failOneTest();
  /// Some thread has arrived at a barrier, so failing tests is no longer fruitless.
  void noteProgress() { fruitlessTests_ = 0; }

private:
  struct MBarrier {
    int64_t expected = 0;
    int64_t pending = 0;
    int64_t transactionBytes = 0;
    bool hasTensorCopy = false; ///< Whose size is not known.
    uint32_t phase = 0;
    uint32_t agent = 0;
    Clocks::Meeting meeting;
    Clocks::Snapshot completed;
  };

  /// One thread's asynchronous operations of one kind.
  struct AsyncQueue {
    struct Entry {
      uint32_t group = 0;
      uint32_t operation = 0;
    };
    std::vector<Entry> pending;
    uint32_t committed = 0;
  };

  AsyncQueue &queueOf(ThreadId thread, Queue queue);
  uint32_t issue(ThreadId thread, Queue queue);
  void copyBulk(const Instruction &instruction, ThreadId thread);
  MBarrier *mbarrierAt(const Lanes &addresses, ThreadId thread);
  void advanceMBarrier(MBarrier &barrier);

  const Layout &layout_;
  Evaluator &values_;
  Detector &detector_;
  Locator &locator_;
  Transfers &transfers_;
  std::map<std::pair<const Storage *, uint64_t>, MBarrier> mbarriers_;
  std::vector<AsyncQueue> queues_;
  std::map<uint32_t, uint32_t> warpGroupAgents_;
  unsigned fruitlessTests_ = 0;
  uint32_t testsFailUntil_ = 0;
};

} // namespace smemlint::execute
