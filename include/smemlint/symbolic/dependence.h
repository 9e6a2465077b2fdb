#pragma once

#include "smemlint/symbolic/launch.h"

namespace smemlint::symbolic {

/// For each expression, whether it is among the roots or one of them is computed from it.
template <typename... Roots>
std::vector<bool> sourcesOf(const Launch &launch, const Roots &...roots) {
  std::vector<bool> needed(launch.expressions.size());
  const auto need = [&](const auto &ids) {
    for (const ExprId id : ids) {
      if (id != kNoExpr) {
        needed[id] = true;
      }
    }
  };
  (need(roots), ...);
  for (size_t id = needed.size(); id-- > 0;) {
    if (needed[id]) {
      need(launch.expressions[id].operands);
    }
  }
  return needed;
}

} // namespace smemlint::symbolic
