#pragma once

#include "smemlint/execute/sighting.h"
#include "smemlint/program/graph.h"
#include "smemlint/report/kernel_report.h"

#include <map>
#include <set>

namespace smemlint::verdict {

/// What the instances of a template that were studied in full have come to. A template is only as
/// good as its worst instance, and a fault is one finding in all of them. So once some have failed
/// at great cost, the others need only be screened for something new.
class Siblings {
public:
  /// What became of a sighting. Of several, the last in this order counts.
  enum class Fate : uint8_t { Unseen, Unexplained, Condition, Reported };
  struct Key {
    size_t kind = 0;
    std::set<SourceLocation> places;
    std::string array;
    bool withinWarp = false;
    bool assumed = false;

    auto operator<=>(const Key &) const = default;
  };

  /// Whether the next instance may be screened: one has no proof, and the work that this one is
  /// entitled to has gone into instances that hold all its shared accesses and barriers.
  bool admitScreening(const program::Graph &graph, uint64_t entitledSteps);
  void addStudy(const program::Graph &graph, uint64_t steps, const KernelReport &report);
  [[nodiscard]] bool anyIsPartial() const { return anyIsPartial_; }

  void note(const program::Program &program, const execute::Sighting &sighting, Fate fate);
  [[nodiscard]] Fate fateOf(const program::Program &program,
                            const execute::Sighting &sighting) const;

private:
  uint64_t entitled_ = 0;
  uint64_t spent_ = 0;
  bool anyIsUnproved_ = false;
  bool anyIsPartial_ = false;
  std::set<uint64_t> places_;
  std::map<Key, Fate> fates_;
};

} // namespace smemlint::verdict
