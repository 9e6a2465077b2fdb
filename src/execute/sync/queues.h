#pragma once

#include "execute/detect/detector.h"
#include "execute/values/evaluator.h"

namespace smemlint::execute {

/// The asynchronous operations that each thread has issued, and the groups in which it waits for
/// them. An operation is an index into Order::operations.
class Queues : Part {
public:
  Queues(const Part &run, Evaluator &values, Detector &detector)
      : Part(run), values_(values), detector_(detector) {}

  uint32_t issue(ThreadId thread, Queue queue);
  void commit(const Instruction &instruction);
  void wait(const Instruction &instruction);
  /// Whoever comes to know the result knows that all the thread's operations so far are over.
  Epoch markEnd(ThreadId thread, Queue queue);

private:
  struct Entry {
    uint32_t group = 0;
    uint32_t operation = 0;
  };
  struct State {
    std::vector<Entry> pending;
    std::vector<uint32_t> unmarked; ///< The operations since the last mark.
    uint32_t committed = 0;
    Epoch mark;
  };

  State &stateOf(ThreadId thread, Queue queue);
  /// How many of the thread's groups a wait ends.
  uint32_t finishedGroups(const Instruction &instruction, ThreadId thread);
  uint32_t agentOfWarpGroup(ThreadId thread);
  void waitForProducts(const Instruction &instruction);

  Evaluator &values_;
  Detector &detector_;
  std::map<Queue, std::vector<State>> states_;
  std::map<uint32_t, uint32_t> warpGroupAgents_;               ///< By first thread.
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> products_; ///< Their operations, by their end.
};

} // namespace smemlint::execute
