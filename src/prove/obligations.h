#pragma once

#include "prove/facts.h"
#include "prove/footprints.h"
#include "smemlint/prove/prover.h"

namespace smemlint::prove {

/// A formula that must not be satisfiable: `common` and any of the cases.
struct Obligation {
  struct Case {
    ExprId formula = Pool::kFalse;
    const Access *first = nullptr;
    const Access *second = nullptr;
  };
  Claim claim = Claim::Bounds;
  uint32_t site = 0;
  ExprId common = Pool::kTrue;
  std::vector<Case> cases;
};

/// What the obligations are stated in.
struct Terms {
  const Graph &graph;
  Pool &pool;
  Symbols &symbols;
  const Model &model;
  Facts &facts;
  Footprints &footprints;

  /// The two threads are not the same.
  [[nodiscard]] ExprId distinct() const;
  /// They are in one aligned group of that many lanes.
  [[nodiscard]] ExprId together(unsigned lanes) const;
  /// The access lies in one of its objects, or at most `slack` bytes outside.
  [[nodiscard]] ExprId inside(const Access &access, int64_t slack = 0) const;
};

/// When CUDA refuses the launch's shared memory.
ExprId exceedsCapacity(const Terms &terms, const symbolic::Launch &launch,
                       std::string_view architecture);
void addBounds(const Terms &terms, std::vector<Obligation> &obligations);
void addMeetings(const Terms &terms, std::vector<Obligation> &obligations);
void addRaces(const Terms &terms, std::vector<Obligation> &obligations);

} // namespace smemlint::prove
