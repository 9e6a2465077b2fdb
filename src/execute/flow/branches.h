#pragma once

#include "execute/flow/loops.h"

namespace smemlint::execute {

/// Takes groups from block to block, and keeps track of the branches that they are under.
class Branches : Part {
public:
  Branches(const Part &run, Evaluator &values, Detector &detector, Phis &phis, Loops &loops)
      : Part(run), values_(values), detector_(detector), phis_(phis), loops_(loops) {}

  /// Returns false if the group has come to the kernel's end.
  bool leaveBlock();

private:
  void branch(const Block &block);
  void decideLanes(const Lanes &condition, std::vector<ThreadId> &taken,
                   std::vector<ThreadId> &others);
  void noteDecision(const Value &condition);
  void noteControl(const Lanes &condition, bool anyTaken, bool anyOther);
  void noteResultsOfLoops(uint32_t target);
  void jump(uint32_t target);

  Evaluator &values_;
  Detector &detector_;
  Phis &phis_;
  Loops &loops_;
};

} // namespace smemlint::execute
