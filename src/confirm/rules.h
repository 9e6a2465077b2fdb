#pragma once

#include "confirm/toolchain.h"
#include "confirm/verdict.h"

#include <string>
#include <vector>

namespace smemlint::confirm {

/// A folder that holds a rule's bad.cu and good.cu.
struct RuleExamples {
  std::string rule;
  std::string folder;
};

/// The rules that the options select. Throws std::runtime_error for an unknown one.
std::vector<RuleExamples> findExamples(const Options &options);

/// Confirmed if bad.cu shows the rule's symptom and good.cu shows none. Throws std::runtime_error
/// if they cannot be built or run.
Verdict confirmRule(const RuleExamples &examples, const Toolchain &tools, const Options &options);

} // namespace smemlint::confirm
