#pragma once

#include "search/chooser.h"
#include "smemlint/search/plan.h"

namespace smemlint::search {

/// The oracle that makes up data as a plan's policy says.
class Sampler : public Oracle {
public:
  /// `earlier` is what other runs have covered.
  Sampler(const Graph &graph, const Plan &plan, const Coverage &earlier)
      : graph_(graph), program_(graph.program), plan_(plan), earlier_(earlier) {}

  uint64_t argument(ParameterSlot slot, uint64_t most) override;
  void settle(const Question &question, Terms &terms) override;

  [[nodiscard]] bool choseData() const { return choseData_; }
  /// Whether the size of some integer that threads share was made up.
  [[nodiscard]] bool choseSize() const { return choseSize_; }
  [[nodiscard]] bool sawTileCount() const { return chooser_ && chooser_->sawTileCount(); }

private:
  void decideBranch(const Question &question, Terms &terms);
  void decidePredicate(const Question &question);
  void placeIndex(const Question &question, const Terms &terms);
  void chooseCase(const Question &question, Terms &terms);
  [[nodiscard]] bool wantedSide(const Question &question) const;
  [[nodiscard]] static bool wantedTruth(Policy policy, bool toward, const Question &question);
  uint64_t dataScale(bool ownData);

  const Graph &graph_;
  const Program &program_;
  const Plan &plan_;
  const Coverage &earlier_;
  std::optional<Chooser> chooser_;
  bool choseData_ = false;
  bool choseSize_ = false;
};

} // namespace smemlint::search
