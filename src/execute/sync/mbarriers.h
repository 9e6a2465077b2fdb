#pragma once

#include "execute/memory/locator.h"
#include "execute/sync/cluster.h"
#include "execute/sync/queues.h"

namespace smemlint::execute {

/// The mbarriers in shared memory. Asynchronous operations signal as soon as they are issued, which
/// is one of the orders that the hardware allows; only a wait makes their end known.
class MBarriers : Part {
  struct MBarrier;

public:
  /// An asynchronous operation that ends with the present phase of an mbarrier.
  struct Transaction {
    MBarrier *barrier = nullptr;
    uint32_t operation = 0;
  };

  MBarriers(const Part &run, const Layout &layout, Evaluator &values, Detector &detector,
            Locator &locator, Fences &fences, Cluster &cluster, Queues &queues)
      : Part(run), layout_(layout), values_(values), detector_(detector), locator_(locator),
        fences_(fences), cluster_(cluster), queues_(queues) {}

  void initialise(const Instruction &instruction);
  void arrive(const Instruction &instruction);
  void arriveAsync(const Instruction &instruction);
  void expect(const Instruction &instruction);
  void test(const Instruction &instruction);
  void invalidate(const Instruction &instruction);

  /// Nothing if the address cannot be followed.
  std::optional<Transaction> begin(const Value &address, ThreadId thread);
  /// Without `bytes`, the copy is taken to bring what the mbarrier expects.
  void complete(const Transaction &transaction, ThreadId thread, std::optional<uint64_t> bytes);

  /// These three are for when no thread can move. Each returns whether some now may.
  bool completeUnknownBytes();
  bool failOneTest();
  bool reportUninitialised();
  /// A wait that cannot end because the bytes that arrive are not those expected.
  [[nodiscard]] std::optional<Divergence> findWrongBytes() const;
  /// A hash of each mbarrier's parity, and of how far its phase is.
  [[nodiscard]] uint64_t fingerprint() const;
  /// Some thread has arrived at a barrier, so failing tests is no longer fruitless.
  void noteProgress() { fruitlessTests_ = 0; }

private:
  struct Waiter {
    ThreadId thread = 0;
    uint32_t step = 0;
    uint64_t phase = 0; ///< A parity or a token.
  };
  struct Phase {
    int64_t arrivals = 0;
    int64_t expectedBytes = 0;
    int64_t arrivedBytes = 0;
    uint32_t unknownSince = 0; ///< The step of its first copy of unknown size.
    /// Tests and expectations that another order could put after the phase's end, unless an
    /// arrival has heard of them.
    std::vector<Epoch> mustPrecedeEnd;
  };
  struct MBarrier {
    /// Early: used before it is initialised. Broken: reported, and every test succeeds.
    enum class State : uint8_t { Early, Live, Broken };
    State state = State::Early;
    Record origin; ///< Its initialisation, or while it is early its first use.
    uint64_t offset = 0;
    uint32_t agent = 0;
    int64_t expectedArrivals = 0;
    uint32_t phases = 0; ///< That are over.
    Phase phase;
    int64_t lastExpectedBytes = 0;
    /// Of the first phase that ended before its last copy. Later phases only inherit the surplus.
    std::optional<Divergence::Bytes> firstSurplus;
    Clocks::Meeting meeting;
    Clocks::Snapshot completed;
    std::vector<Waiter> waiters;

    /// The moment at which this many phases are over; for 0, the initialisation.
    [[nodiscard]] Epoch after(uint32_t count) const { return {agent, count + 1}; }
  };

  std::optional<Place> locate(const Value &address, ThreadId thread);
  MBarrier &at(const Place &place);
  /// With `operation`, the use lasts until the phase ends, and gets an operation that says so.
  MBarrier *use(const Value &address, ThreadId thread, uint32_t *operation = nullptr);
  void checkIntact(MBarrier &barrier, const Record &record, const Place &place);
  void reportEarlyUse(const MBarrier &barrier);
  void abandon(MBarrier &barrier);
  int64_t amountOf(const Instruction &instruction, ThreadId thread);
  void noteSignal(const MBarrier &barrier, ThreadId thread);
  void advance(MBarrier &barrier);
  /// Gives the test its result if the phase that it asks about is over.
  bool pass(MBarrier &barrier, const Instruction &test, const Waiter &waiter);
  void wakeWaiters(MBarrier &barrier);
  void answer(const Instruction &test, ThreadId thread, bool over);

  const Layout &layout_;
  Evaluator &values_;
  Detector &detector_;
  Locator &locator_;
  Fences &fences_;
  Cluster &cluster_;
  Queues &queues_;
  std::map<std::pair<const Storage *, uint64_t>, MBarrier> mbarriers_;
  unsigned fruitlessTests_ = 0;
};

} // namespace smemlint::execute
