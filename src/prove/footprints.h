#pragma once

#include "prove/symbols.h"
#include "smemlint/symbolic/enumeration.h"

#include <set>

namespace smemlint::prove {

/// The bytes that each thread may touch in one place of the code.
struct Footprint {
  struct Touch {
    int64_t address = 0; ///< Less the shift.
    int64_t rank = 0;
    Range phase;
  };
  ExprId shift = Pool::kFalse; ///< The part of the address that is the same for all threads.
  int64_t bytes = 0;
  std::vector<Touch> touches; ///< By address.

  /// Whether it is certain that only threads of one aligned group of `lanes` share a byte in a
  /// phase.
  [[nodiscard]] bool avoids(const Footprint &other, int64_t lanes) const;
};

/// Decides claims by going through all threads, where the thread and short loops decide them.
class Footprints {
public:
  Footprints(Pool &pool, const Symbols &symbols) : pool_(pool), symbols_(symbols) {}

  bool neverHolds(ExprId formula);
  /// Of the access with each of these in place of its address's constant.
  std::optional<Footprint> of(const Access &access, const std::set<int64_t> &constants);

private:
  /// Over the thread, and over as many of the expression's trips and small data as leave few
  /// points.
  symbolic::Enumeration *enumerate(ExprId id);

  Pool &pool_;
  const Symbols &symbols_;
  std::map<std::vector<ExprId>, symbolic::Enumeration> enumerations_;
  size_t spent_ = 0; ///< By the enumerations that were dropped.
};

} // namespace smemlint::prove
