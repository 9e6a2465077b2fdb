#pragma once

#include "execute/journal.h"
#include "execute/scheduler.h"

namespace smemlint::execute {

/// What all parts of a run may read. Each part derives from a copy, and is handed the other parts
/// that it uses.
class Part {
public:
  Part(const Graph &graph, const LoopShapes &shapes, const Slice &slice, const RunSetup &setup,
       const Geometry &geometry, Journal &journal, Scheduler &scheduler)
      : graph_(graph), program_(graph.program), shapes_(shapes), slice_(slice), setup_(setup),
        scenario_(setup.scenario), geometry_(geometry), journal_(journal), scheduler_(scheduler),
        group_(scheduler.group), terms_(journal.result.path.terms), current_(journal.current),
        step_(journal.step) {}

protected:
  void charge(uint64_t steps) { journal_.result.steps += steps; }
  [[nodiscard]] bool movesValues() const { return slice_.movesValues[current_]; }
  [[nodiscard]] bool underAssumption() const { return group_.control.assumed != 0; }
  [[nodiscard]] uint32_t circumstances() const { return underAssumption() ? kUnderAssumption : 0; }
  [[nodiscard]] bool inCollective() const { return program_.siteOf(current_).collective != kNone; }

  const Graph &graph_;
  const Program &program_;
  const LoopShapes &shapes_;
  const Slice &slice_;
  const RunSetup &setup_;
  const symbolic::Scenario &scenario_;
  const Geometry &geometry_;
  Journal &journal_;
  Scheduler &scheduler_;
  Group &group_;
  Terms &terms_;
  const uint32_t &current_;
  const uint32_t &step_;
};

} // namespace smemlint::execute
