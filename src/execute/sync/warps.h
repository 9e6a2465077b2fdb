#pragma once

#include "execute/detect/detector.h"
#include "execute/values/evaluator.h"

namespace smemlint::execute {

/// What the lanes of a warp do together.
class Warps : Part {
public:
  Warps(const Part &run, Evaluator &values, Detector &detector)
      : Part(run), values_(values), detector_(detector), masks_(geometry_.size()),
        maskTaints_(geometry_.size()) {}

  void syncWarps(const Instruction &instruction);
  /// Returns whether any lanes go on.
  bool completeWarpSyncs(bool evenIfLanesAreMissing);
  void shuffle(const Instruction &instruction);
  void elect(const Instruction &instruction);
  void combineLanes(const Instruction &instruction);
  /// Ends the votes that wait for lanes which never come. Returns whether there were any.
  bool abandonVotes();

private:
  struct Ballot {
    uint32_t warp = 0;
    uint32_t mask = 0;
    uint64_t reduction = 0;

    auto operator<=>(const Ballot &) const = default;
  };

  void reportMissingLane(ThreadId waiting, ThreadId missing);
  /// The lanes of the mask that are alive and not present.
  [[nodiscard]] uint32_t absentLanes(Threads present, uint32_t mask) const;
  [[nodiscard]] bool hasPartnerVote(const Instruction &vote) const;
  void gatherVotes(const Instruction &instruction);
  void closeBallot(Threads voters, uint32_t mask);
  Value combineWarp(const Instruction &instruction, const Lanes &values, Threads warp,
                    ThreadId thread, uint32_t mask);

  Evaluator &values_;
  Detector &detector_;
  std::vector<uint32_t> masks_; ///< By thread: that of the `__syncwarp` which it waits at, or 0.
  std::vector<uint16_t> maskTaints_;
  uint32_t lanesAtWarpSync_ = 0;
  std::map<Ballot, std::vector<ThreadId>> ballots_; ///< The votes that wait for more lanes.
  std::vector<Value> predicates_;                   ///< By thread, at such a vote.
};

} // namespace smemlint::execute
