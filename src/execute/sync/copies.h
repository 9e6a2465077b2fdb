#pragma once

#include "execute/memory/transfers.h"
#include "execute/sync/mbarriers.h"

namespace smemlint::execute {

/// Asynchronous copies: `cp.async`, bulk and tensor copies, and `st.async`.
class Copies : Part {
public:
  Copies(const Part &run, const Layout &layout, Evaluator &values, Detector &detector,
         Locator &locator, Transfers &transfers, Cluster &cluster, Queues &queues,
         MBarriers &mbarriers)
      : Part(run), layout_(layout), values_(values), detector_(detector), locator_(locator),
        transfers_(transfers), cluster_(cluster), queues_(queues), mbarriers_(mbarriers) {}

  void copy(const Instruction &instruction);
  void copyBulk(const Instruction &instruction);

private:
  /// Nothing for a tensor map whose box is not known.
  std::optional<uint64_t> sizeOf(const Instruction &instruction, ThreadId thread);
  /// Its object is kNone if the map cannot be told.
  ParameterSlot slotOf(const Value &map);
  std::optional<uint64_t> boxOf(const Value &map);
  void checkSize(const Instruction &instruction, ThreadId thread, const Value &size);
  /// Copies to one block, and signals the mbarrier.
  void deliver(const Instruction &instruction, ThreadId thread, const Value &target,
               const Value &signal, std::optional<uint64_t> size);

  const Layout &layout_;
  Evaluator &values_;
  Detector &detector_;
  Locator &locator_;
  Transfers &transfers_;
  Cluster &cluster_;
  Queues &queues_;
  MBarriers &mbarriers_;
};

} // namespace smemlint::execute
