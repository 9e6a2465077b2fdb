#pragma once

#include "execute/memory/locator.h"
#include "execute/sync/cluster.h"
#include "execute/sync/matrix_layout.h"
#include "execute/sync/queues.h"

namespace smemlint::execute {

/// What `wgmma` and `tcgen05` read from shared memory.
class MatrixReads : Part {
public:
  MatrixReads(const Part &run, const Layout &layout, Evaluator &values, Detector &detector,
              Locator &locator, Cluster &cluster, Queues &queues)
      : Part(run), layout_(layout), values_(values), detector_(detector), locator_(locator),
        cluster_(cluster), queues_(queues) {}

  void read(const Instruction &instruction);

private:
  void readForWarps(const Instruction &instruction);
  MatrixShape shapeOf(const Instruction &instruction, ThreadId thread);
  void readMatrix(const Instruction &instruction, ThreadId thread, const MatrixShape &shape,
                  uint32_t rank);

  const Layout &layout_;
  Evaluator &values_;
  Detector &detector_;
  Locator &locator_;
  Cluster &cluster_;
  Queues &queues_;
};

} // namespace smemlint::execute
