#pragma once

#include "smemlint/prove/prover.h"
#include "smemlint/search/runner.h"

namespace smemlint::verdict {

/// The code of a kernel that no launch whatever reaches.
class DeadCode {
public:
  explicit DeadCode(search::Runner &runner) : runner_(runner) {}

  bool holds(uint32_t block);

private:
  search::Runner &runner_;
  std::optional<prove::Prover> prover_; ///< Made for the first question.
};

} // namespace smemlint::verdict
